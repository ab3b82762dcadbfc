"""Blocks as plain text. The app's renderer shares the order and the tables, and adds colour."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich.style import Style

from squidtui.report.blocks import (
    BULLET,
    Block,
    Figure,
    Layout,
    Paragraph,
    Quotation,
    Section,
    Table,
    Tone,
    Warnings,
)
from squidtui.report.render import layout, terminal_plot
from squidtui_engine.text import plain

_NUMBERS = " {:>8} {:>17} {:>6} {:>9}"
_ESTIMATES_WIDTH = 80
_STYLES = {Tone.LEAD: Style(bold=True), Tone.ALARM: Style(bold=True, color="red"), Tone.NOTE: Style(dim=True)}


@dataclass(frozen=True)
class Heading:
    text: str
    rule: str = "-"


@dataclass(frozen=True)
class Gap:
    """A blank line."""


Piece = Heading | Paragraph | Table | Figure | Gap


def render(blocks: Iterable[Block], width: int, coloured: bool = False) -> Iterator[str]:
    """Return each piece as soon as its block is ready. Print each on its own lines."""
    for piece in pieces(blocks):
        style = _STYLES.get(piece.tone) if coloured and isinstance(piece, Paragraph) else None
        yield style.render(piece_text(piece, width)) if style else piece_text(piece, width)


def pieces(blocks: Iterable[Block]) -> Iterator[Piece]:
    """Flatten blocks into what a terminal shows from top to bottom, with blank lines between."""
    for index, (attached, piece) in enumerate(_flatten(blocks, "=")):
        if index and not attached:
            yield Gap()
        yield piece


def _flatten(blocks: Iterable[Block], rule: str) -> Iterator[tuple[bool, Piece]]:
    """Yield each piece, after whether it is attached to the one before."""
    for block in blocks:
        match block:
            case Paragraph():
                yield block.attached, block
            case Warnings(items) if items:
                yield False, Paragraph("Warnings", Tone.WARNING)
                yield from ((True, Paragraph(item, prefix=BULLET)) for item in items)
            case Quotation(title, text):
                yield False, Paragraph(title, Tone.NOTE)
                yield from ((True, Paragraph(line, prefix="  ")) for line in text.split("\n"))
            case Figure():
                yield False, block
            case Table():
                yield from _flatten_table(block)
                yield from _flatten(block.remarks, rule)
            case Section():
                if block.title and not block.folded:
                    yield False, Heading(block.title, rule)
                yield from _flatten(block.blocks, "-")


def _flatten_table(table: Table) -> Iterator[tuple[bool, Piece]]:
    if table.heading:
        yield False, Heading(table.heading)
    first, *rest = table.narrow_parts or [table]
    yield table.attached or bool(table.heading), first
    yield from ((False, part) for part in rest)


def piece_text(piece: Piece, width: int) -> str:
    match piece:
        case Heading(text, rule):
            return layout.heading(plain(text), width, rule)
        case Paragraph():
            return layout.paragraph(plain(piece.text), width, piece.prefix, "  " if piece.hanging else None)
        case Figure():
            lines = terminal_plot.draw(piece, width)
            return "\n".join(plain("".join(text for text, _ in line)).rstrip() for line in lines)
        case Gap():
            return ""
    header, *rows = ([plain(cell) for cell in row] for row in (piece.header, *piece.rows))
    if piece.layout is Layout.ESTIMATES:
        return "\n".join(_estimates_row(row, width) for row in (["", *header[1:]], *rows))
    return layout.table(None if piece.layout is Layout.LIST else header, rows, width, piece.align)


def _estimates_row(row: Sequence[str], width: int) -> str:
    match row:
        case [fit]:
            return layout.paragraph(fit, width, indent="    ")
        case ["", cause]:
            return layout.paragraph(cause, width, "  ", "    ")
        case [term, cause]:
            return layout.paragraph(f"{term}: {cause}", width, "  ", "      ")
    term, *values, note = row
    label, numbers = f"  {term}", _NUMBERS.format(*values)
    if len(label + numbers) > _ESTIMATES_WIDTH:  # the numbers go under the term
        line = f"{layout.paragraph(term, _ESTIMATES_WIDTH, '  ')}\n{numbers:>{_ESTIMATES_WIDTH}}"
    else:
        line = label + numbers.rjust(_ESTIMATES_WIDTH - len(label))
    return f"{line}\n{layout.paragraph(note, width, '      ')}" if note else line
