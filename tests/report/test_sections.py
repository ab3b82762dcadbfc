"""A result is composed once, and every output shows it."""

from squidtui.report.blocks import Paragraph, Quotation, Section, Table, Warnings
from squidtui.report.render import terminal
from squidtui.ui.widgets import blocks as textual_blocks


def test_every_block_stays_text_in_a_terminal_and_the_app():
    odd = "[/bold]\x1b[31m<b>"
    table = Table(odd, odd, False, (), [odd], [[odd]], "~", heading=odd, remarks=[Paragraph(odd)])
    blocks = [Section(odd, [Paragraph(odd), Warnings([odd]), Quotation(odd, odd), table])]
    for pieces in (terminal.render(blocks, 80), (each.plain for each in textual_blocks.render(blocks))):
        shown = "\n".join(pieces)
        assert shown.count("[/bold]<b>") == 9
        assert "\x1b" not in shown
