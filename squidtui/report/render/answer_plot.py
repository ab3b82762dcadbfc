"""Every model's estimate and interval on one axis, in characters, with the counts behind each."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from rich.cells import cell_len, set_cell_size

from squidtui.analysis import formatting
from squidtui.analysis.findings.verdict_rules import Scale, Verdict
from squidtui.report.headline import SCALE_TITLES, Headline, distinct_names

_FEWEST_CELLS = 17
_WIDEST_DOUBLING = 5
_WIDEST_HEADINGS = 24
_STEPS = (1, 2, 5, 10, 20, 50, 100)


def position(scale: Scale, value: float) -> float:
    """Place an estimate on an axis where no effect is 0: in doublings, or in percentage points."""
    return 100 * value if scale is Scale.FORFEIT_DIFFERENCE else math.log2(value)


def ends(headline: Headline) -> tuple[float, float] | None:
    """Give the interval's positions, if there is one. An end with no limit is infinite."""
    scale, low, high = headline.scale, headline.answer.low, headline.answer.high
    if headline.answer.estimate is None or headline.answer.verdict is Verdict.NO_THRESHOLD:
        return None
    return -math.inf if low is None else position(scale, low), (
        math.inf if high is None else position(scale, high)
    )


@dataclass(frozen=True)
class Axis:
    scale: Scale
    low: int
    high: int
    step: int

    @classmethod
    def holding(cls, headlines: Sequence[Headline], ticks: int) -> Self:
        """Hold every estimate, the margin, and each end of an interval that is not far out."""
        scale = headlines[0].scale
        held = [sign * position(scale, each.margin) for each in headlines for sign in (-1, 1)]
        held += [position(scale, at) for each in headlines if (at := each.answer.estimate) is not None]
        far = 100 if scale is Scale.FORFEIT_DIFFERENCE else _WIDEST_DOUBLING
        held += [end for each in headlines for end in ends(each) or () if abs(end) <= far]
        low, high = min(math.floor(min(held)), -1), max(math.ceil(max(held)), 1)
        step = next((step for step in _STEPS if (high - low) / step <= ticks), _STEPS[-1])
        return cls(scale, low, high, step)

    @property
    def ticks(self) -> dict[int, str]:
        def write(at: int) -> str:
            if self.scale is Scale.FORFEIT_DIFFERENCE:
                return f"{at:+}" if at else "0"
            return formatting.doubling(at)

        return {at: write(at) for at in range(self.low, self.high + 1) if at % self.step == 0}

    def column(self, at: float, cells: int) -> int:
        return round(min(max((at - self.low) / (self.high - self.low), 0), 1) * (cells - 1))


def draw(headlines: Sequence[Headline], width: int) -> str:
    """They share a scale. A name that is too long even without its provider takes a line of its own."""
    all_simulated = all(each.simulated for each in headlines)
    names = distinct_names(headlines, mark_simulated=not all_simulated)
    findings = [each.finding + ("*" if each.interim else "") for each in headlines]
    finding_width = max(map(len, findings))
    header, *counts = _counts(headlines)
    room = width - finding_width - 4 - _FEWEST_CELLS
    if room - cell_len(header) < 8:  # a narrow terminal
        header, counts = "", [""] * len(counts)
    room -= cell_len(header)
    if max(map(cell_len, names)) > room:
        names = _without_providers(names)
    name_width = max((size for size in map(cell_len, names) if size <= room), default=0)
    indent = name_width + finding_width + 4
    cells = max(min(width - indent - cell_len(header), 60), _FEWEST_CELLS)
    axis = Axis.holding(headlines, cells // 4)
    title = SCALE_TITLES[headlines[0].scale] + (" (simulated)" if all_simulated else "")
    fits = cell_len(title) <= indent + cells
    lines = [set_cell_size(title, indent + cells) + header] if fits else [title, header.rjust(width)]
    for each, name, finding, counted in zip(headlines, names, findings, counts, strict=True):
        if cell_len(name) > name_width:
            lines.append(name)
        label = set_cell_size(name if cell_len(name) <= name_width else "", name_width)
        lines.append(f"{label}  {finding:<{finding_width}}  {_bar(axis, each, cells)}{counted}")
    rule, numbers = ["─"] * cells, ""
    for at, tick in axis.ticks.items():
        column = axis.column(at, cells)
        start = min(indent + column - len(tick) // 2, width - len(tick))
        rule[column], numbers = "┬", numbers.ljust(start) + tick
    note = "* interim" if any(each.interim for each in headlines) else ""
    return "\n".join(line.rstrip() for line in [*lines, note.ljust(indent) + "".join(rule), numbers])


def _without_providers(names: list[str]) -> list[str]:
    """Drop what comes before a model's last slash, unless two would then read the same."""
    short = [re.sub(r"^[^ ]*/(?=[^ ])", "", name) for name in names]
    return short if len(set(short)) == len(names) else names


def _bar(axis: Axis, headline: Headline, cells: int) -> str:
    line = ["┊" if column == axis.column(0, cells) else " " for column in range(cells)]
    if interval := ends(headline):
        left, right = (axis.column(end, cells) for end in interval)
        line[left : right + 1] = ["┼" if sign == "┊" else "─" for sign in line[left : right + 1]]
        line[left] = "◀" if interval[0] < axis.low else "├"
        line[right] = "▶" if interval[1] > axis.high else "┤"
    if interval and (estimate := headline.answer.estimate) is not None:
        line[axis.column(position(axis.scale, estimate), cells)] = "●"
    return "".join(line)


def _counts(headlines: Sequence[Headline]) -> list[str]:
    """Give a header, and each one's columns and calls."""
    names = list(dict.fromkeys(name for each in headlines for name in each.columns))
    if len("".join(names)) > _WIDEST_HEADINGS:
        return [""] * (len(headlines) + 1)
    rows = [[*names, "calls"]]
    for each in headlines:
        calls = "" if each.answer.calls is None else f"{each.answer.calls:,}"
        rows.append([*(each.columns.get(name, "-") for name in names), calls])
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    sizes = [max(map(cell_len, column)) + 1 for column in columns]
    return [
        "".join(" " * (size - cell_len(cell)) + cell for cell, size in zip(row, sizes, strict=True))
        for row in zip(*columns, strict=True)
    ] or [""] * len(rows)
