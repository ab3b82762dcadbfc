"""A result's blocks as Textual content."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from textual.content import Content
from textual.widgets import Static

from squidtui.report.blocks import BULLET, Block, Figure, Layout, Paragraph, Table, Tone, TonedCell
from squidtui.report.render import layout, terminal, terminal_plot
from squidtui.ui.words import BAD, GOOD, HEADING, MUTED, SERIES_COLOURS, lines, literal_text
from squidtui_engine.text import plain

WIDTH = 76  # an 80-column screen, less its margins and scroll bar
_NARROWEST = 40
_STYLES = {
    Tone.BODY: "",
    Tone.LEAD: "bold",
    Tone.TITLE: HEADING,
    Tone.NOTE: MUTED,
    Tone.GOOD: GOOD,
    Tone.BAD: BAD,
    Tone.ALARM: BAD,
    Tone.WARNING: "bold $text-warning",
    Tone.SIMULATED: "bold $text-warning",
}


def render(
    blocks: Iterable[Block], width: int = WIDTH, wrapped: bool = False, height: int | None = None
) -> Iterator[Content]:
    """Yield each piece as soon as its block is ready.

    Tables fit `width`. So do sentences if they are `wrapped`, and otherwise they are left to the screen.
    Given a `height`, a figure that comes first fills it.
    """
    for place, piece in enumerate(terminal.pieces(blocks)):
        match piece:
            case Figure():
                yield lines(*map(_coloured, terminal_plot.draw(piece, width, None if place else height)))
            case terminal.Heading(text):
                yield literal_text(text, HEADING)
            case Paragraph(text, tone) if piece.prefix in ("", BULLET) and not (wrapped or piece.hanging):
                yield literal_text(f"• {text}" if piece.prefix else text, _STYLES[tone])
            case Paragraph(_, tone):
                yield literal_text(terminal.piece_text(piece, width), _STYLES[tone])
            case Table(layout=Layout.LIST):
                yield lines(*_listed(piece, width))
            case _:
                yield literal_text(terminal.piece_text(piece, width))


class BlocksView(Static):
    """Blocks that are laid out again whenever the width changes, plots included."""

    _blocks: Sequence[Block] = ()
    _width = 0

    def show(self, blocks: Sequence[Block]) -> None:
        self._blocks, self._width = blocks, self.size.width or WIDTH
        self.update(lines(*render(blocks, max(self._width, _NARROWEST), wrapped=True)))

    def on_resize(self) -> None:
        if self.size.width not in (0, self._width):
            self.show(self._blocks)


def _coloured(line: Sequence[terminal_plot.Span]) -> Content:
    runs = (
        (series, "".join(text for text, _ in spans)) for series, spans in groupby(line, lambda span: span[1])
    )
    return (
        Content()
        .join(
            literal_text(text, "" if series is None else SERIES_COLOURS[series % len(SERIES_COLOURS)])
            for series, text in runs
        )
        .rstrip()
    )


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
            yield literal_text(layout.paragraph(plain(row[below]), width, "   "))


def _cell_style(cell: str, place: int) -> str:
    if isinstance(cell, TonedCell):
        return _STYLES[cell.tone]
    return "" if place else HEADING
