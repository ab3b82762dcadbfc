"""Any plot, in characters. It can be read without colour, which only the app adds."""

import string
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rich.cells import cell_len, set_cell_size

from squidtui.report.blocks import Figure
from squidtui.report.plot import Axis, Interval, Line, Mark, Plot, Points, Rule, Steps
from squidtui.report.render import layout
from squidtui_engine.text import mark_simulated

Span = tuple[str, int | None]
"""Some text, and the number of the series that it belongs to."""

_USUAL_ROWS, _TALL = 11, 24
_FEWEST_CELLS, _MOST_CELLS, _SHORTEST_NAME = 17, 110, 8
_SIGNS = "xo+#%"
_NUMBERS = string.digits[1:] + string.ascii_letters
_STROKES = ("━┃┓┗┛┏", "─│╮╰╯╭", "═║╗╚╝╔", "╌╎┐└┘┌", "┄┆┐└┘┌")
"""For each series: level, upright, the two corners of a fall, and the two of a rise."""


def draw(figure: Figure, width: int, height: int | None = None) -> list[list[Span]]:
    """Draw the lines of a figure. Given a `height`, a plot with a y axis grows to fill it.

    Only a tall one has room for the intervals around its curves.
    """
    if (height or 0) < _TALL:
        marks = [
            replace(mark, intervals=()) if isinstance(mark, Steps) else mark for mark in figure.plot.marks
        ]
        figure = replace(figure, plot=replace(figure.plot, marks=marks))
    plot = figure.plot
    if not isinstance(plot.y, Axis):
        return _with_rows(figure, plot.y, width)
    title = _title(figure, plot.y.label, width)
    margin = max(map(cell_len, [*plot.y.ticks.values(), *plot.under])) + 1
    margin = min(margin, width // 3)
    cells = min(width - margin - 3, _MOST_CELLS)
    foot = _foot(figure, margin + 1, cells, width)
    rows = _USUAL_ROWS if height is None else max(height - len(title) - len(foot) - 1, 7)
    rows -= 1 - rows % 2  # so that the middle of the axis is a row
    grid = _Grid(plot, cells, rows)
    labels = {grid.row(at): text for at, text in plot.y.at_most(rows // 2 + 1).items()}
    body = [
        [(f"{labels.get(n, ''):>{margin - 1}} {'┤' if n in labels else '│'}", None), *grid.line(n)]
        for n in range(rows)
    ]
    return [*title, *body, *_foot(figure, margin + 1, cells, width, grid.has_several)]


def _with_rows(figure: Figure, names: Sequence[str], width: int) -> list[list[Span]]:
    """A name that is too long takes a line of its own, and columns that do not fit are left out."""
    columns = [_aligned([heading, *cells]) for heading, cells in figure.plot.beside.items()]
    while (room := width - _FEWEST_CELLS - 2 - sum(cell_len(each[0]) for each in columns)) < _SHORTEST_NAME:
        if not columns:
            break
        columns.pop()
    heading, *beside = ["".join(row) for row in zip(*columns, strict=True)] or [""] * (len(names) + 1)
    margin = max((size for size in map(cell_len, names) if size <= room), default=0) + 2
    cells = min(width - margin - cell_len(heading), _MOST_CELLS)
    grid, lines = _Grid(figure.plot, cells, len(names)), _title(figure, "", width)
    if heading.strip():
        fits = len(lines) == 1 and cell_len(lines[0][0][0]) <= margin + cells
        start = lines.pop()[0][0] if fits else ""
        lines.append([(set_cell_size(start, margin + cells) + heading, None)])
    for row, name in enumerate(names):
        fits = cell_len(name) <= room
        lines += [] if fits else _wrapped(name, width)
        label = set_cell_size(name if fits else "", margin)
        lines.append([(label, None), *grid.line(row), (beside[row], None)])
    return [*lines, *_foot(figure, margin, cells, width)]


def _aligned(column: Sequence[str]) -> list[str]:
    """Set words to the left, and numbers to the right."""
    size = max(map(cell_len, column))
    if all(cell[:1].isalpha() for cell in column[1:]):
        return [f"  {set_cell_size(cell, size)}" for cell in column]
    return [" " * (size + 1 - cell_len(cell)) + cell for cell in column]


def _wrapped(text: str, width: int, indent: int = 0) -> list[list[Span]]:
    return [[(line, None)] for line in layout.paragraph(text, width, " " * indent).splitlines()]


def _title(figure: Figure, y_label: str, width: int) -> list[list[Span]]:
    title = figure.title if y_label.lower() in figure.title.lower() else f"{figure.title} · {y_label}"
    return _wrapped(mark_simulated(title, figure.simulated), width)


def _ticks(plot: Plot, cells: int) -> dict[float, str]:
    texts = [*plot.x.ticks.values(), *(cell for line in plot.under.values() for cell in line.values())]
    return plot.x.at_most(cells // (max(map(len, texts)) + 1) + 1)


def _foot(figure: Figure, indent: int, cells: int, width: int, several: bool = False) -> list[list[Span]]:
    """The x axis, the lines under it, and the key."""
    plot = figure.plot
    columns = {at: round(plot.x.place(at) * (cells - 1)) for at in _ticks(plot, cells)}

    def under_ticks(heading: str, texts: Mapping[float, str]) -> str:
        line = set_cell_size(heading, indent - 1)
        for at, column in columns.items():
            text = texts.get(at, "")
            start = min(indent + column - len(text) // 2, width - len(text))
            line += " " * max(start - cell_len(line), 1 if line.strip() else 0) + text
        return line

    rule = "".join("┬" if column in columns.values() else "─" for column in range(cells))
    corner = "└" if isinstance(plot.y, Axis) else ""
    lines: list[list[Span]] = [[(corner.rjust(indent) + rule, None)], [(under_ticks("", plot.x.ticks), None)]]
    if plot.x.label.lower() not in figure.title.lower():
        lines += _wrapped(plot.x.label, width, indent)
    lines += [[(under_ticks(heading, texts), None)] for heading, texts in plot.under.items()]
    key: list[list[Span]] = []
    for text, series in [*_key(plot), *([("* several", None)] if several else [])]:
        if not key or sum(cell_len(span[0]) for span in key[-1]) + cell_len(text) > width:
            key.append([(" " * indent, None)])
        key[-1].append((f"{text}   ", series))
    return [*lines, *key]


def _sign(plot: Plot, series: int) -> str:
    signs = _NUMBERS if plot.numbers_its_series else _SIGNS
    return signs[series % len(signs)]


def _key(plot: Plot) -> Iterator[Span]:
    for name, kinds in plot.key.items():
        series = plot.series.index(name)
        stroke = _strokes(plot, series)[0] if kinds & {Line, Steps} else ""
        yield (
            f"{stroke}{_sign(plot, series) if kinds & {Points, Interval} else stroke}{stroke} {name}",
            series,
        )
    yield from ((f"┊ {mark.label}", None) for mark in plot.marks if isinstance(mark, Rule) and mark.label)
    if any(isinstance(mark, Steps) and mark.intervals for mark in plot.marks):
        yield "· the ends of a 95% interval", None


def _strokes(plot: Plot, series: int) -> str:
    return _sign(plot, series) * 6 if plot.numbers_its_series else _STROKES[series]


class _Grid:
    """The cells inside a plot's frame. Points cover lines, and lines cover what is only a guide."""

    def __init__(self, plot: Plot, cells: int, rows: int) -> None:
        self._plot, self._cells, self._rows = plot, cells, rows
        self._guides: dict[tuple[int, int], Span] = {}
        self._lines: dict[tuple[int, int], list[Span]] = defaultdict(list)
        self._points: dict[tuple[int, int], set[Span]] = defaultdict(set)
        for mark in plot.marks:
            self._add(mark)
        self.has_several = any(len(spans) > 1 for spans in self._points.values())

    def row(self, y: float) -> int:
        axis = self._plot.y
        return round((1 - axis.place(y)) * (self._rows - 1) if isinstance(axis, Axis) else y)

    def _column(self, x: float) -> int:
        return round(self._plot.x.place(x) * (self._cells - 1))

    def line(self, row: int) -> Iterator[Span]:
        for cell in ((row, column) for column in range(self._cells)):
            if points := self._points.get(cell):
                yield next(iter(points)) if len(points) == 1 else ("*", None)
            elif lines := self._lines.get(cell):
                yield lines[cell[1] // 2 % len(lines)]  # lines that share a row take turns, so none is hidden
            else:
                yield self._guides.get(cell, (" ", None))

    def _add(self, mark: Mark) -> None:
        plot = self._plot
        if isinstance(mark, Rule):
            self._guides |= {(row, self._column(mark.x)): ("┊", None) for row in range(self._rows)}
            return
        series = plot.series.index(mark.series) if mark.series in plot.series else None
        if isinstance(mark, Interval):
            self._add_interval(mark, series)
        elif isinstance(mark, Points):
            for x, y in mark.points:
                self._points[self.row(y), self._column(x)].add((_sign(plot, series or 0), series))
        else:
            self._add_line(mark, series)

    def _add_interval(self, mark: Interval, series: int | None) -> None:
        row, axis = self.row(mark.y), self._plot.x
        if mark.ends:
            left, right = map(self._column, mark.ends)
            signs = {at: "┼" if (row, at) in self._guides else "─" for at in range(left, right)}
            signs[left] = "◀" if mark.ends[0] < axis.low else "├"
            signs[right] = "▶" if mark.ends[1] > axis.high else "┤"
            self._lines |= {(row, at): [(sign, series)] for at, sign in signs.items()}
        if axis.low <= mark.estimate <= axis.high:
            dot = "○" if mark.rough else "●"
            sign = _sign(self._plot, series or 0) if mark.series in self._plot.key else dot
        else:
            sign = "◀" if mark.estimate < axis.low else "▶"
        self._points[row, self._column(mark.estimate)].add((sign, series))

    def _add_line(self, mark: Line | Steps, series: int | None) -> None:
        level, upright, *corners = list(_strokes(self._plot, series or 0))
        corners_at = [(self._column(x), y) for x, y in mark.points]
        heights = dict(corners_at)
        for (left, start), (right, end) in pairwise(corners_at):
            rise = 0 if isinstance(mark, Steps) else (end - start) / max(right - left, 1)
            heights |= {at: start + rise * (at - left) for at in range(left + 1, right)}
        for column, height in heights.items():
            before, row = self.row(heights.get(column - 1, height)), self.row(height)
            signs = dict.fromkeys(range(min(before, row), max(before, row)), upright)
            signs[before], signs[row] = (
                (level, level) if row == before else corners[:2] if row > before else corners[2:]
            )
            for at, sign in signs.items():
                self._lines[at, column].append((sign, series))
        for (column, _), ends in zip(
            corners_at, mark.intervals if isinstance(mark, Steps) else (), strict=False
        ):
            self._guides |= {(self.row(end), column + 1 + (series or 0)): ("·", series) for end in ends}
