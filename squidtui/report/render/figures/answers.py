"""Every model's estimate and interval, with a panel for each scale."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from squidtui.analysis.findings.verdict_rules import Scale
from squidtui.report.headline import SCALE_TITLES, Headline, distinct_names
from squidtui.report.render.answer_plot import Axis, ends, position
from squidtui.report.render.figures.style import INK, MUTED, SHADE, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas


def height(headlines: Sequence[Headline]) -> float:
    lines = max(label(name).count("\n") + 1 for name in distinct_names(headlines))
    return 0.3 + 0.6 * len({each.scale for each in headlines}) + len(headlines) * (0.14 + 0.14 * lines)


def forest(headlines: Sequence[Headline], canvas: "Canvas") -> None:
    named = list(zip(distinct_names(headlines), headlines, strict=True))
    panels = [rows for scale in Scale if (rows := [row for row in named if row[1].scale is scale])]
    grid = canvas.subplots(len(panels), squeeze=False, height_ratios=[*map(len, panels)])
    for axes, rows in zip(grid[:, 0], panels, strict=True):
        _panel(axes, rows)


def _panel(axes: "Axes", rows: Sequence[tuple[str, Headline]]) -> None:
    axis = Axis.holding([each for _, each in rows], 6)
    axes.axvline(0, color=MUTED, linewidth=0.7, linestyle=":")
    for place, (_, each) in enumerate(rows):
        margin = position(axis.scale, each.margin)
        axes.fill_between([-margin, margin], place - 0.5, place + 0.5, color=SHADE, linewidth=0)
        if interval := ends(each):
            shown = [min(max(end, axis.low), axis.high) for end in interval]
            axes.plot(shown, [place, place], color=INK, linewidth=1.1)
            for end, drawn, arrow in zip(interval, shown, "<>", strict=True):
                if end != drawn:
                    axes.plot(drawn, place, arrow, color=INK)
        if interval and each.answer.estimate is not None:
            axes.plot(position(axis.scale, each.answer.estimate), place, "o", color=INK)
        finding = f"{each.finding} (interim)" if each.interim else each.finding
        axes.text(1.02, place, finding, transform=axes.get_yaxis_transform(), va="center")
    room = 0.03 * (axis.high - axis.low)
    axes.set(
        xlim=(axis.low - room, axis.high + room),
        ylim=(len(rows) - 0.5, -0.5),
        xlabel=SCALE_TITLES[axis.scale],
    )
    axes.set_xticks(list(axis.ticks), list(axis.ticks.values()))
    axes.set_yticks(range(len(rows)), [label(name) for name, _ in rows])
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
