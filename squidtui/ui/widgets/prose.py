"""Long plain text. Only the lines in view are drawn, so a megabyte of thinking scrolls like a sentence."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from squidtui_engine.text import plain

_PIECE = 4000  # a paragraph that is still growing is wrapped again only from its last piece


class ProseBlock(NamedTuple):
    text: str
    style: str = ""


def _pieces(text: str) -> Iterator[str]:
    for line in plain(text).expandtabs(4).split("\n"):
        start = 0
        while len(line) - start > _PIECE:
            end = line.rfind(" ", start + _PIECE // 2, start + _PIECE) + 1 or start + _PIECE
            yield line[start:end]
            start = end
        yield line[start:]


@lru_cache(maxsize=8192)
def _wrapped(piece: str, width: int) -> tuple[str, ...]:
    content = Content(piece)
    return (piece,) if content.cell_length <= width else tuple(line.plain for line in content.wrap(width))


class Prose(ScrollView, can_focus=True):
    def __init__(self, blocks: Sequence[ProseBlock] = (), id: str | None = None) -> None:
        super().__init__(id=id)
        self.blocks = blocks
        self._rows: list[ProseBlock] = []
        self._following = False
        self._marked = ""
        self._go_to: int | None = None

    def show(
        self, blocks: Sequence[ProseBlock], follow: bool = False, mark: str = "", start: int = 0
    ) -> None:
        """Open at `mark` if it is there, or else at block `start`.

        With `follow`, keep to the end instead, unless the reader has scrolled up.
        """
        at_end = not self._following or self.is_vertical_scroll_end
        self.blocks, self._marked, self._following = blocks, mark.lower(), follow
        self._go_to = (len(blocks) if at_end else None) if follow else start
        self._lay_out()

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        width = self.scrollable_content_region.width
        if width < 2:
            return
        self._rows, starts = [], [0]
        for text, style in self.blocks:
            self._rows += [
                ProseBlock(row, style) for piece in _pieces(text) for row in _wrapped(piece, width)
            ]
            starts.append(len(self._rows))
        self.virtual_size = Size(width, len(self._rows))
        self.refresh()
        if self._go_to is not None:
            hits = (y - 1 for y, row in enumerate(self._rows) if self._marked in row.text.lower())
            top = next(hits, starts[self._go_to]) if self._marked else starts[self._go_to]
            self.scroll_to(y=top, animate=False, immediate=True, force=True)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        text, style = self._rows[y] if y < len(self._rows) else ProseBlock("")
        line = Content.styled(text or " ", style)
        if self._marked and (at := text.lower().find(self._marked)) >= 0:
            line = line.stylize("reverse $warning", at, at + len(self._marked))
        return Visual.to_strips(self, line, self.size.width, 1, self.visual_style, pad=True)[0]
