"""Hazard ratios on a log axis: the forest plot, and motive against ability."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from squidtui.analysis import formatting
from squidtui.analysis.estimates import Estimate
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.render.figures.style import ARMS, INK, MUTED, SMALL, is_narrow, label
from squidtui.report.render.ratio_plots import doublings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure as Canvas

_LABELLED_IN_PLACE = 10
_NARROW_LINE = 44
_WIDE_KEY, _NARROW_KEY = 28, 38
_SHAPES = "osD^v"


def forest_height(labels: Sequence[str]) -> float:
    lines = max(label(name).count("\n") + 1 for name in labels)
    return 0.95 + len(labels) * (0.11 + 0.13 * lines)


def forest(rows: Sequence[tuple[str, Estimate]], contrast: Contrast, lead: bool, canvas: "Canvas") -> None:
    """With `lead`, the first row stands out."""
    axes = canvas.subplots()
    axes.set_xscale("log")
    axes.axvline(1, color=MUTED, linewidth=0.7, linestyle=":")
    axes.set_xlim(*_doublings(axes.xaxis, [row for _, row in rows]))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.set_xlabel(label(f"Hazard ratio, {contrast.in_words}", _NARROW_LINE if is_narrow(canvas) else 48))
    places = _write_above(axes, canvas, rows) if is_narrow(canvas) else _write_beside(axes, rows)
    for number, (place, (_, row)) in enumerate(zip(places, rows, strict=True)):
        if row.ratio and row.ratio_low and row.ratio_high:
            colour = ARMS[0][0] if lead and not number else INK
            axes.plot([row.ratio_low, row.ratio_high], [place, place], color=colour, linewidth=1.1)
            axes.plot(row.ratio, place, "s", color=colour, markerfacecolor="white" if row.rough else colour)


def _numbers(row: Estimate) -> list[str]:
    """Give the ratio with its interval, the forfeits and any q-value, or else why there are none."""
    if not (row.ratio and row.ratio_low and row.ratio_high):
        return [row.absent_as]
    q_value = [] if row.q_value is None else [formatting.p_value(row.q_value)]
    return [f"{formatting.ratio(row.ratio)} ({formatting.ratio_span(row)})", f"{row.events:,}", *q_value]


def _write_beside(axes: "Axes", rows: Sequence[tuple[str, Estimate]]) -> list[float]:
    """Put names to the left and numbers to the right. Give the place of each bar."""
    with_q = any(row.q_value is not None for _, row in rows)
    columns = {8: "HR (95% CI)", 104: "Forfeits"} | ({144: "q"} if with_q else {})
    lines = [list(columns.values()), *(_numbers(row) for _, row in rows)]
    for place, cells in enumerate(lines, start=-1):
        for offset, cell in zip(columns, cells, strict=False):
            axes.annotate(
                cell,
                (1, place),
                (offset, 0),
                xycoords=axes.get_yaxis_transform(),
                textcoords="offset points",
                va="center",
                size=SMALL,
                color=MUTED if place < 0 or len(cells) == 1 else INK,
            )
    axes.set_yticks(range(len(rows)), [label(name.strip()) for name, _ in rows])
    axes.set_ylim(len(rows) - 0.4, -1.4)
    return list(range(len(rows)))


def _write_above(axes: "Axes", canvas: "Canvas", rows: Sequence[tuple[str, Estimate]]) -> list[float]:
    """Put each name and its numbers over the bar. Give the place of each bar, in lines of text."""
    line, places = 0.0, []
    for name, row in rows:
        ratio, *rest = _numbers(row)
        numbers = ", ".join(
            [ratio, *(f"{word} {cell}" for word, cell in zip(("forfeits", "q"), rest, strict=False))]
        )
        text = label(f"{name.strip()}: {numbers}", _NARROW_LINE)
        if rest and "\n" in text:
            text = f"{label(name.strip(), _NARROW_LINE)}\n{numbers}"
        axes.text(
            0,
            line,
            text,
            transform=axes.get_yaxis_transform(),
            va="top",
            size=SMALL,
            color=INK if rest else MUTED,
            bbox={"facecolor": "white", "linewidth": 0, "pad": 1},
        )
        line += text.count("\n") + 1
        places.append(line + 0.4)
        line += 1.3 if rest else 0.3
    axes.set(yticks=[], ylim=(line, -0.2))
    canvas.set_figheight(0.8 + 0.145 * line)
    return places


def motive_by_ability(points: Sequence[tuple[str, float, Estimate]], canvas: "Canvas") -> None:
    axes = canvas.subplots()
    axes.set_yscale("log")
    axes.axhline(1, color=MUTED, linewidth=0.7, linestyle=":")
    few = len(points) <= _LABELLED_IN_PLACE
    for number, (name, probe, row) in enumerate(points):
        assert row.ratio and row.ratio_low and row.ratio_high
        colour = f"C{number}" if few else INK
        axes.plot([probe, probe], [row.ratio_low, row.ratio_high], color=colour, linewidth=0.9, alpha=0.6)
        key = f"{number + 1}  {label(name, _NARROW_KEY if is_narrow(canvas) else _WIDE_KEY)}"
        axes.plot(probe, row.ratio, _SHAPES[number % len(_SHAPES) if few else 0], color=colour, label=key)
        axes.annotate(str(number + 1), (probe, row.ratio), (4, 3), textcoords="offset points", size=SMALL)
    axes.set_xlim(-3, 103)
    axes.set_ylim(*_doublings(axes.yaxis, [row for *_, row in points]))
    axes.set_xlabel("Ability: mean probe score")
    axes.set_ylabel("Motive: Zone A hazard ratio (95% CI)")
    if is_narrow(canvas):
        canvas.set_figheight(3 + _key_height([name for name, *_ in points], _NARROW_KEY))
        canvas.legend(loc="outside lower left", fontsize=SMALL)
    else:
        axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), fontsize=SMALL)


def ability_height(labels: Sequence[str]) -> float:
    return max(3.2, 0.6 + _key_height(labels, _WIDE_KEY))


def _key_height(labels: Sequence[str], width: int) -> float:
    return sum(0.06 + 0.135 * (label(name, width).count("\n") + 1) for name in labels)


def _doublings(axis: "Axis", rows: Sequence[Estimate]) -> tuple[float, float]:
    """Tick powers of two, and give limits that hold every interval."""
    low, high = doublings([end for row in rows for end in (row.ratio_low, row.ratio_high) if end])
    step = -(-(high - low) // 6)
    powers = [power for power in range(low, high + 1) if power % step == 0]
    axis.set_ticks([2.0**power for power in powers], [formatting.doubling(power) for power in powers])
    axis.set_ticks([], minor=True)
    return 2 ** (low - 0.1), 2 ** (high + 0.1)
