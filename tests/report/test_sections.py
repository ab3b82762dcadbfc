"""A result is composed once, and every output shows it."""

import subprocess
import sys

from squidtui.report.blocks import Paragraph, Quotation, Section, Table, Warnings
from squidtui.report.render import terminal
from squidtui.ui.widgets import blocks as textual_blocks
from tests.cli.test_analyze import FIXTURE


def test_every_block_stays_text_in_a_terminal_and_the_app():
    odd = "[/bold]\x1b[31m<b>"
    table = Table(odd, odd, False, (), [odd], [[odd]], "~", heading=odd, remarks=[Paragraph(odd)])
    blocks = [Section(odd, [Paragraph(odd), Warnings([odd]), Quotation(odd, odd), table])]
    for pieces in (terminal.render(blocks, 80), (each.plain for each in textual_blocks.render(blocks))):
        shown = "\n".join(pieces)
        assert shown.count("[/bold]<b>") == 9
        assert "\x1b" not in shown


def test_the_whole_text_is_printed_without_matplotlib():
    script = f"""
import sys, squidtui
assert "Sessions still playing" in str(squidtui.analyze(turns={str(FIXTURE)!r}))
print("matplotlib" in sys.modules)
"""
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip()
        == b"False"
    )
