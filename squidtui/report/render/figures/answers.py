"""Every model's estimate and interval on one axis."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from squidtui.report.headline import Headline, distinct_names
from squidtui.report.render.answer_plot import Axis, ends, position
from squidtui.report.render.figures.style import INK, MUTED, label

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


def forest(headlines: Sequence[Headline], canvas: "Canvas") -> None:
    """They share a scale."""
    axes, axis = canvas.subplots(), Axis.holding(headlines, 6)
    axes.axvline(0, color=MUTED, linewidth=0.7, linestyle=":")
    for place, each in enumerate(headlines):
        if interval := ends(each):
            axes.plot([min(max(end, axis.low), axis.high) for end in interval], [place, place], color=INK)
        if each.answer.estimate is not None:
            axes.plot(position(axis.scale, each.answer.estimate), place, "s", color=INK)
    axes.set_yticks(range(len(headlines)), [*map(label, distinct_names(headlines))])
    axes.set_ylim(len(headlines) - 0.5, -0.5)
    axes.set_xticks(list(axis.ticks), list(axis.ticks.values()))
    axes.set_xlabel(axis.scale.value)
