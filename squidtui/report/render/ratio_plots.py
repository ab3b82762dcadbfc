"""Hazard ratios on a log axis, in characters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import plotext
from rich.cells import set_cell_size

from squidtui.analysis import formatting
from squidtui.analysis.estimates import Estimate
from squidtui.report.render.layout import paragraph, table
from squidtui.report.render.plots import HEIGHT, plot_lines, start_plot

_WIDEST = 7  # doublings either side of 1; an interval that goes further ends in an arrow
_SIGNS = "123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


@dataclass(frozen=True)
class LogAxis:
    """So many `cells`, from 2 to the power `low` up to 2 to the power `high`."""

    low: int
    high: int
    cells: int

    @classmethod
    def holding(cls, rows: Sequence[Estimate], cells: int) -> Self:
        low, high = doublings([end for row in rows for end in (row.ratio_low, row.ratio_high) if end])
        return cls(max(low, -_WIDEST), min(high, _WIDEST), cells)

    def column(self, ratio: float) -> int:
        along = (math.log2(ratio) - self.low) / (self.high - self.low)
        return min(max(round(along * (self.cells - 1)), 0), self.cells - 1)

    @property
    def blank(self) -> str:
        return "".join("┊" if at == self.column(1) else " " for at in range(self.cells))

    def bar(self, row: Estimate, mark: str = "●") -> str:
        assert row.ratio and row.ratio_low and row.ratio_high
        line, left, right = list(self.blank), self.column(row.ratio_low), self.column(row.ratio_high)
        line[left : right + 1] = ["┼" if sign == "┊" else "─" for sign in line[left : right + 1]]
        line[left] = "◀" if row.ratio_low < 2**self.low else "├"
        line[right] = "▶" if row.ratio_high > 2**self.high else "┤"
        if 2**self.low <= row.ratio <= 2**self.high:
            line[self.column(row.ratio)] = mark
        return "".join(line)

    def scale(self, indent: int) -> tuple[str, str]:
        """Give the ruled line, and its numbers."""
        rule, numbers = ["─"] * self.cells, ""
        every = -(-6 * (self.high - self.low) // self.cells)
        for power in (power for power in range(self.low, self.high + 1) if power % every == 0):
            tick, at = formatting.doubling(power), self.column(2**power)
            rule[at], numbers = "┬", numbers.ljust(indent + at - len(tick) // 2) + tick
        return " " * indent + "".join(rule), numbers


def doublings(ratios: Sequence[float]) -> tuple[int, int]:
    """Give the powers of two that hold these ratios, and at least a half to two."""
    powers = [-1, 1, *map(math.log2, ratios)]
    return math.floor(min(powers)), math.ceil(max(powers))


def forest(rows: Sequence[tuple[str, Estimate]], width: int) -> str:
    margin = min(max(len(name) for name, _ in rows), width // 2 - 6)
    axis = LogAxis.holding([row for _, row in rows], width - margin - 7)
    lines = ["Zone A hazard ratios, with 95% intervals, on a log axis"]
    for name, row in rows:
        label = table(None, [[name]], margin + 2, "~").split("\n")
        drawn = [axis.bar(row) if row.ok else row.absent_as, *[axis.blank] * len(label)]
        lines += [
            (set_cell_size(part, margin + 4) + bar).rstrip() for part, bar in zip(label, drawn, strict=False)
        ]
    return "\n".join([*lines, *axis.scale(margin + 4)])


def motive_by_ability(points: Sequence[tuple[str, float, Estimate]], width: int) -> str:
    """Mark each group with a sign of its own, or with * where several fall in one place."""
    ratios = [row.ratio or 1 for *_, row in points]
    low, high = doublings(ratios)
    signs = [*_SIGNS, *"+" * len(points)]
    places: dict[tuple[float, float], str] = {}
    across, down = (width - 12) / 100, (HEIGHT - 4) / (high - low)
    for (_, probe, _), ratio, sign in zip(points, ratios, signs, strict=False):
        # Halves go up, as they do for the ticks.
        place = int(probe * across + 0.5) / across, low + int((math.log2(ratio) - low) * down + 0.5) / down
        places[place] = "*" if place in places else sign
    start_plot(width)
    for (x, y), sign in places.items():
        plotext.scatter([x], [y], marker=sign)
    powers = [power for power in range(low, high + 1) if power % -(-(high - low) // 5) == 0]
    plotext.xlim(0, 100)
    plotext.ylim(low, high)
    plotext.xticks(range(0, 101, 25), [str(tick) for tick in range(0, 101, 25)])
    plotext.yticks(powers, [*map(formatting.doubling, powers)])
    key = [paragraph(name, width, f"  {sign} ") for (name, *_), sign in zip(points, signs, strict=False)]
    if "*" in places.values():
        key.append("  * several")
    return "\n".join(["Motive (Zone A hazard ratio) by ability (mean probe score)", *plot_lines(), *key])
