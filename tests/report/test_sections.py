"""A result is composed once, and every output shows it."""

import asyncio
import subprocess
import sys

from squidtui.report.blocks import Paragraph, Quotation, Section, Table, Warnings
from squidtui.report.render import terminal
from squidtui.report.sections import group
from squidtui.ui.screens.analysis import AnalysisScreen
from squidtui.ui.widgets import blocks as textual_blocks
from tests.cli.test_analyze import FIXTURE
from tests.report.test_html import report
from tests.ui.driving import using
from tests.ui.test_analysis import open_tab


async def test_a_section_added_to_the_list_appears_in_text_html_and_the_app(lab, monkeypatch):
    def tally(results):
        yield Section("Tally", [Paragraph(f"[bold]{len(results.group.sessions)} were played")])

    def headline(results):
        yield Paragraph(f"The player was {results.group.model}.")

    added = [group.GroupSection(tally), group.GroupSection(headline, in_answer=True)]
    monkeypatch.setattr(group, "SECTIONS", [*added, *group.SECTIONS])
    await asyncio.to_thread(lab.run, "batch", lab.grid())
    in_answer, in_detail = "The player was sim/hazard.", ("Tally", "[bold]4 were played")
    for shown in (lab.run("analyze", "--full").stdout, report(lab).text):
        assert shown.index(in_answer) < shown.index(in_detail[0]) < shown.index(in_detail[1])
    async with using(lab.folder / "squidtui.db", AnalysisScreen, (100, 50)) as user:
        await open_tab(user, "Fits")
        await user.sees(in_answer, *in_detail)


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
assert "Share of sessions still playing" in str(squidtui.analyze(turns={str(FIXTURE)!r}))
print("matplotlib" in sys.modules)
"""
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip()
        == b"False"
    )
