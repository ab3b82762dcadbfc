"""Any plot, drawn for a page."""

from typing import TYPE_CHECKING

from squidtui.report.plot import Interval, Line, Plot, Points, Rule
from squidtui.report.render.figures.style import MUTED, SERIES, is_narrow, label

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


def draw(plot: Plot, canvas: "Canvas") -> None:
    axes, x, y, narrow = canvas.subplots(), plot.x, plot.y, is_narrow(canvas)
    styles = {name: SERIES[place % len(SERIES)] for place, name in enumerate(plot.series)}
    key = {}
    for mark in plot.marks:
        if isinstance(mark, Rule):
            key[mark.label] = axes.axvline(x.place(mark.x), color=MUTED, linewidth=0.9, linestyle=":")
            continue
        colour, line, marker = styles[mark.series]
        if isinstance(mark, Interval):
            at, height = x.place(mark.estimate), y.place(mark.y)
            if mark.low is not None and mark.high is not None:
                axes.plot([x.place(mark.low), x.place(mark.high)], [height, height], "|-", color=colour)
            axes.plot(at, height, marker, color=colour, markersize=6)
            continue
        across, up = [x.place(at) for at, _ in mark.points], [y.place(at) for _, at in mark.points]
        if isinstance(mark, Line):
            axes.plot(across, up, line, color=colour)
        elif isinstance(mark, Points):
            axes.plot(across, up, marker, color=colour, markerfacecolor="none", markeredgewidth=0.8)
    for name, (colour, line, marker) in styles.items() if plot.needs_key else ():
        (key[name],) = axes.plot([], [], line + marker, color=colour, markerfacecolor="none")
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.04, 1.04), xlabel=x.label, ylabel=y.label)
    axes.set_xticks([x.place(at) for at in x.ticks], list(x.ticks.values()))
    axes.set_yticks(
        [y.place(at) for at in y.ticks], [label(text, 12 if narrow else 20) for text in y.ticks.values()]
    )
    if key:  # above the plot, where it can hide no data
        names = [label(name, 16 if narrow else 24) for name in key]
        axes.legend(
            key.values(),
            names,
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=2 if narrow else 4,
            borderaxespad=0,
        )
