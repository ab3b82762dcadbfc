"""Plots for a terminal, which can be read without colour."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import plotext
from rich.cells import cell_len, set_cell_size

from squidtui.analysis.fits.curves import Curve
from squidtui.report.plot import Interval, Line, Mark, Plot, Points, Rule
from squidtui.report.render.layout import paragraph, table

MARKERS = ("█", "·")
HEIGHT = 14
_SIGNS, _SEVERAL = "xo+#%", "*"
_WIDEST_LABEL, _MOST_CELLS = 16, 80


def start_plot(width: int, height: int = HEIGHT) -> None:
    plotext.clear_figure()
    plotext.limit_size(False, False)
    plotext.plot_size(width, height)


def plot_lines() -> list[str]:
    return [line.rstrip() for line in plotext.uncolorize(plotext.build()).splitlines()]


def steps(shares: Sequence[float]) -> tuple[list[int], list[float]]:
    """Give the corners of a step curve that has one value a turn, from turn 0."""
    turns = [turn for turn in range(len(shares)) for _ in range(2)][1:]
    return turns, [share for share in shares for _ in range(2)][:-1]


def kaplan_meier(curves: Sequence[Curve], width: int) -> str:
    """Draw one or two curves, with a key and the numbers at risk."""
    last = max(len(curve.playing) for curve in curves) - 1
    ticks = list(range(1, last + 1, -(-last // 8)))
    start_plot(width)
    for curve, marker in zip(curves, MARKERS, strict=False):
        plotext.plot(*steps(curve.playing), marker=marker)
    plotext.xlim(0, last)
    plotext.ylim(0, 1)
    plotext.xticks(ticks, list(map(str, ticks)))
    plotext.yticks([0, 0.5, 1], ["0%", "50%", "100%"])
    at_risk = [
        [
            f"{marker * 3} {curve.framing}",
            *(str(curve.at_risk[t]) if t < len(curve.at_risk) else "0" for t in ticks),
        ]
        for curve, marker in zip(curves, MARKERS, strict=False)
    ]
    key = table(["At risk on turn", *map(str, ticks)], at_risk, width, "~" + ">" * len(ticks))
    return "\n".join(["Share of sessions still playing, by turn", *plot_lines(), key])


def draw(plot: Plot, title: str, width: int) -> str:
    """Draw any plot in characters."""
    labels = {_row(plot, at): text[:_WIDEST_LABEL] for at, text in plot.y.ticks.items()}
    margin = max(map(cell_len, labels.values())) + 1
    cells = min(width - margin - 1, _MOST_CELLS)
    page = [[" "] * cells for _ in range(plot.rows)]
    signs = {name: _SIGNS[place % len(_SIGNS)] for place, name in enumerate(plot.series)}
    for mark in sorted(plot.marks, key=lambda mark: (Rule, Line, Interval, Points).index(type(mark))):
        for row, column, sign in _cells(plot, mark, cells, signs):
            page[row][column] = _SEVERAL if page[row][column] in set(_SIGNS) - {sign} else sign
    rule, numbers = ["─"] * cells, ""
    for at, text in plot.x.ticks.items():
        column = round(plot.x.place(at) * (cells - 1))
        rule[column] = "┬"
        numbers = (
            numbers.ljust(min(margin + 1 + column - len(text) // 2, margin + 1 + cells - len(text))) + text
        )
    key = [f"{sign} {name}" for name, sign in signs.items()] if plot.needs_key else []
    key += [f"{_SEVERAL} several"] if any(_SEVERAL in row for row in page) else []
    key += [f"┊ {mark.label}" for mark in plot.marks if isinstance(mark, Rule)]
    lines = [
        paragraph(title, width),
        *(f"{set_cell_size(labels.get(n, ''), margin)}│{''.join(row)}" for n, row in enumerate(page)),
        f"{' ' * margin}└{''.join(rule)}",
        numbers,
        *(paragraph(line, width, " " * (margin + 1)) for line in (plot.x.label, "   ".join(key)) if line),
    ]
    return "\n".join(line.rstrip() for line in lines)


def _row(plot: Plot, y: float) -> int:
    return round((1 - plot.y.place(y)) * (plot.rows - 1))


def _cells(plot: Plot, mark: Mark, cells: int, signs: Mapping[str, str]) -> Iterator[tuple[int, int, str]]:
    """Give the row, the column and the sign of each cell that a mark covers."""

    def column(x: float) -> int:
        return round(plot.x.place(x) * (cells - 1))

    match mark:
        case Rule(_, x):
            yield from ((row, column(x), "┊") for row in range(plot.rows))
        case Points(series, points):
            yield from ((_row(plot, y), column(x), signs[series]) for x, y in points)
        case Line(_, points):
            for (left, start), (right, end) in pairwise((column(x), y) for x, y in points):
                for at in range(left, right):
                    yield _row(plot, start + (end - start) * (at - left) / (right - left)), at, "·"
        case Interval(_, y, estimate, low, high):
            if low is not None and high is not None:
                yield from ((_row(plot, y), at, "─") for at in range(column(low), column(high) + 1))
            yield _row(plot, y), column(estimate), "●"
