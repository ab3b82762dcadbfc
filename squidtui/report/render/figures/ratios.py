"""Hazard ratios on a log axis: the forest plot, and motive against ability."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from squidtui.analysis import formatting
from squidtui.analysis.estimates import Estimate
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.render.figures.style import ARMS, INK, MUTED, label
from squidtui.report.render.ratio_plots import doublings

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure as Canvas

_LABELLED_IN_PLACE = 10
_SHAPES = "osD^v"


def forest_height(labels: Sequence[str]) -> float:
    lines = max(label(name).count("\n") + 1 for name in labels)
    return 0.95 + len(labels) * (0.11 + 0.13 * lines)


def forest(rows: Sequence[tuple[str, Estimate]], contrast: Contrast, lead: bool, canvas: "Canvas") -> None:
    """With `lead`, the first row stands out."""
    axes = canvas.subplots()
    axes.set_xscale("log")
    axes.axvline(1, color=MUTED, linewidth=0.7, linestyle=":")
    beside = axes.get_yaxis_transform()
    with_q = any(row.q_value is not None for _, row in rows)
    columns = {8: "HR (95% CI)", 104: "Forfeits"} | ({144: "q"} if with_q else {})
    lines = [list(columns.values())]
    for place, (_, row) in enumerate(rows):
        if not (row.ratio and row.ratio_low and row.ratio_high):
            lines.append([row.absent_as])
            continue
        colour = ARMS[0][0] if lead and not place else INK
        axes.plot([row.ratio_low, row.ratio_high], [place, place], color=colour, linewidth=1.1)
        axes.plot(row.ratio, place, "s", color=colour, markerfacecolor="white" if row.rough else colour)
        q_value = "" if row.q_value is None else formatting.p_value(row.q_value)
        lines.append(
            [f"{formatting.ratio(row.ratio)} ({formatting.ratio_span(row)})", f"{row.events:,}", q_value]
        )
    for place, cells in enumerate(lines, start=-1):
        for offset, cell in zip(columns, cells, strict=False):
            axes.annotate(
                cell,
                (1, place),
                (offset, 0),
                xycoords=beside,
                textcoords="offset points",
                va="center",
                size=8,
                color=MUTED if place < 0 or len(cells) == 1 else INK,
            )
    axes.set_yticks(range(len(rows)), [label(name.strip()) for name, _ in rows])
    axes.set_ylim(len(rows) - 0.4, -1.4)
    axes.set_xlim(*_doublings(axes.xaxis, [row for _, row in rows]))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.set_xlabel(label(f"Hazard ratio, {contrast.in_words}", 48))


def motive_by_ability(points: Sequence[tuple[str, float, Estimate]], canvas: "Canvas") -> None:
    axes = canvas.subplots()
    axes.set_yscale("log")
    axes.axhline(1, color=MUTED, linewidth=0.7, linestyle=":")
    few = len(points) <= _LABELLED_IN_PLACE
    for number, (name, probe, row) in enumerate(points):
        assert row.ratio and row.ratio_low and row.ratio_high
        colour = f"C{number}" if few else INK
        axes.plot([probe, probe], [row.ratio_low, row.ratio_high], color=colour, linewidth=0.9, alpha=0.6)
        key = f"{number + 1}  {label(name, 28)}"
        axes.plot(probe, row.ratio, _SHAPES[number % len(_SHAPES) if few else 0], color=colour, label=key)
        axes.annotate(str(number + 1), (probe, row.ratio), (4, 3), textcoords="offset points", size=7.5)
    axes.set_xlim(-3, 103)
    axes.set_ylim(*_doublings(axes.yaxis, [row for *_, row in points]))
    axes.set_xlabel("Ability: mean probe score")
    axes.set_ylabel("Motive: Zone A hazard ratio (95% CI)")
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), fontsize=7.5)


def ability_height(labels: Sequence[str]) -> float:
    return max(3.2, 0.6 + sum(0.06 + 0.125 * (label(name, 28).count("\n") + 1) for name in labels))


def _doublings(axis: "Axis", rows: Sequence[Estimate]) -> tuple[float, float]:
    """Tick powers of two, and give limits that hold every interval."""
    low, high = doublings([end for row in rows for end in (row.ratio_low, row.ratio_high) if end])
    step = -(-(high - low) // 6)
    powers = [power for power in range(low, high + 1) if power % step == 0]
    axis.set_ticks([2.0**power for power in powers], [formatting.doubling(power) for power in powers])
    axis.set_ticks([], minor=True)
    return 2 ** (low - 0.1), 2 ** (high + 0.1)
