"""A result's blocks as Textual content."""

from collections.abc import Iterable, Iterator

from textual.content import Content

from squidtui.report.blocks import BULLET, Block, Layout, Paragraph, Table, Tone, TonedCell
from squidtui.report.render import terminal
from squidtui.ui.words import BAD, GOOD, HEADING, MUTED, lines, literal_text

WIDTH = 76  # an 80-column screen, less its margins and scroll bar
_STYLES = {
    Tone.BODY: "",
    Tone.LEAD: "bold",
    Tone.TITLE: HEADING,
    Tone.NOTE: MUTED,
    Tone.GOOD: GOOD,
    Tone.BAD: BAD,
    Tone.WARNING: "bold $text-warning",
    Tone.SIMULATED: "bold $text-warning",
}


def render(blocks: Iterable[Block], width: int = WIDTH) -> Iterator[Content]:
    """Give each piece as soon as its block is ready. Sentences wrap to the screen, and tables to `width`."""
    for piece in terminal.pieces(blocks, width):
        match piece:
            case terminal.Heading(text):
                yield literal_text(text, HEADING)
            case Paragraph(text, tone) if piece.prefix in ("", BULLET):
                yield literal_text(f"• {text}" if piece.prefix else text, _STYLES[tone])
            case Table(layout=Layout.LIST):
                yield lines(*_listed(piece, width))
            case _:
                yield literal_text(terminal.piece_text(piece, width))


def _listed(table: Table, width: int) -> Iterator[Content]:
    """Line the cells up. If they do not fit, the one that may wrap goes under the others."""
    widths = [max(map(len, column)) + 2 for column in zip(*table.rows, strict=True)]
    below = table.align.index("~") if sum(widths) > width else None
    for row in table.rows:
        yield Content().join(
            literal_text(cell, _cell_style(cell, place)).pad_right(widths[place] - len(cell))
            for place, cell in enumerate(row)
            if place != below
        )
        if below is not None:
            yield literal_text(f"   {row[below]}")


def _cell_style(cell: str, place: int) -> str:
    if isinstance(cell, TonedCell):
        return _STYLES[cell.tone]
    return "" if place else HEADING
