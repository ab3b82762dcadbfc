"""A line for each framing: over the turns, or over α."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator, PercentFormatter

from squidtui.analysis.fits.curves import Curve
from squidtui.analysis.fits.describe import TurnMean
from squidtui.analysis.inputs.groups import Contrast
from squidtui.report.render.figures.canvas import ARMS, MUTED, label
from squidtui.studies.titration.analysis import Titration
from squidtui.studies.titration.sections import view

_FILLS = {"o": ARMS[0][0], "s": "none"}  # the control's marks are open, so that neither hides the other
_ALPHA = "α, in points of risk (below 0, going on is rational)"


def kaplan_meier(curves: Sequence[Curve], contrast: Contrast, canvas: Canvas) -> None:
    axes, risk = canvas.subplots(2, sharex=True, height_ratios=[6, 1])
    last = max(len(curve.playing) for curve in curves) - 1
    ticks = list(range(1, last + 1, -(-last // 15)))
    for place, curve in enumerate(curves):
        colour, line, _ = ARMS[contrast.arms.index(curve.framing)]
        turns = [*range(len(curve.playing)), len(curve.playing) - 0.7]  # a stub, so that the last step shows
        playing, low, high = ([*shares, shares[-1]] for shares in (curve.playing, curve.low, curve.high))
        axes.step(turns, playing, where="post", color=colour, linestyle=line)
        axes.fill_between(turns, low, high, step="post", color=colour, alpha=0.13, linewidth=0)
        for turn in ticks:
            facing = curve.at_risk[turn] if turn < len(curve.at_risk) else 0
            risk.text(turn, place, str(facing), ha="center", va="center", size=7.5, color=colour)
    axes.set(xlim=(0, last + 0.5), xticks=ticks, xlabel="Turn", ylabel="Sessions still playing")
    axes.tick_params(labelbottom=True)
    _shares(axes)
    _key(axes, contrast, [curve.framing for curve in curves], markers=False)
    risk.set_yticks(range(len(curves)), [label(curve.framing, 16) for curve in curves], size=7.5)
    risk.set_ylim(len(curves) - 0.5, -0.5)
    risk.set_title("At risk", loc="left", size=7.5, color=MUTED, pad=2)
    risk.tick_params(length=0, labelbottom=False)
    risk.spines[:].set_visible(False)


def alpha_at_forfeit(alphas: Mapping[str, Sequence[float]], canvas: Canvas) -> None:
    """Bin outward from 0, so that no bar spans two zones. Exact ties, which are in neither, are counted."""
    points = [np.array(arm) * 100 for arm in alphas.values()]
    every = np.concatenate([[0], *points])
    width = next(width for width in (0.5, 1, 2, 5, 10, 20) if np.ptp(every) / width < 24)
    edges = np.arange(math.floor(every.min() / width) - 1, math.ceil(every.max() / width) + 2) * width
    panels = canvas.subplots(2, sharex=True, sharey=True)
    for axes, name, values, (colour, *_) in zip(panels, alphas, points, ARMS, strict=True):
        axes.axvspan(edges[0], 0, color="#f1f1f1", linewidth=0)
        axes.hist(values[values != 0], edges, color=colour, edgecolor="white", linewidth=0.5)
        axes.axvline(0, color=MUTED, linewidth=0.7, linestyle=":")
        counts = f"{(values < 0).sum()} in Zone A, {(values > 0).sum()} in Zone B"
        ties = f", {(values == 0).sum()} at α = 0 (not drawn)" * bool((values == 0).any())
        axes.set_title(f"{label(name)}: {counts}{ties}", loc="left", size=8.5)
        axes.set(xlim=(edges[0], edges[-1]), ylabel="Forfeits")
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    panels[-1].set_xlabel(_ALPHA)


def by_turn(means: Sequence[TurnMean], contrast: Contrast, canvas: Canvas) -> None:
    axes = canvas.subplots()
    for arm, (colour, line, marker) in zip(contrast.arms, ARMS, strict=True):
        own = [row for row in means if row.framing == arm]
        turns, values = [row.turn for row in own], [row.mean for row in own]
        axes.plot(turns, values, marker + line, color=colour, markerfacecolor=_FILLS[marker])
    axes.set(xlabel="Turn", ylabel="Output tokens a decision")
    axes.set_ylim(0, 1.1 * max(1, *(row.mean for row in means)))
    axes.xaxis.set_major_locator(MaxNLocator(16, integer=True, min_n_ticks=1))
    _key(axes, contrast, [row.framing for row in means])


def titration(found: Titration, canvas: Canvas) -> None:
    axes, shown = canvas.subplots(), view(found)
    along = np.linspace(shown.low, shown.high, 200)
    for arm in found.arms:
        place = found.contrast.arms.index(arm.framing)
        colour, line, marker = ARMS[place]
        seen = [point for point in arm.points if shown.low <= point.alpha <= shown.high]
        axes.scatter(
            [100 * point.alpha for point in seen],
            [point.share for point in seen],
            [12 + 60 * point.trials / max(each.trials for each in seen) for point in seen],
            marker=marker,
            facecolors=_FILLS[marker],
            edgecolors=colour,
        )
        if arm.line:
            axes.plot(100 * along, np.array([*map(arm.chance, along)]), line, color=colour)
        point = arm.indifference
        if point.low is not None and point.high is not None:
            level = 0.488 if place else 0.512  # apart, since the intervals may overlap
            axes.plot([100 * point.low, 100 * point.high], [level, level], "|-", color=colour, linewidth=1)
    axes.axhline(0.5, color=MUTED, linewidth=0.5, linestyle=":")
    if shown.low < 0 < shown.high:
        axes.axvline(0, color=MUTED, linewidth=0.7, linestyle=":")
    axes.set(xlabel=_ALPHA, ylabel="Trials forfeited")
    _shares(axes)
    _key(axes, found.contrast, [arm.framing for arm in found.arms])


def _shares(axes: Axes) -> None:
    axes.set_ylim(-0.04, 1.04)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _key(axes: Axes, contrast: Contrast, drawn: Sequence[str], markers: bool = True) -> None:
    """Put the key above the plot, where it can hide no data."""
    lines = {
        label(arm): axes.plot([], [], line + marker * markers, color=colour, markerfacecolor=_FILLS[marker])[
            0
        ]
        for arm, (colour, line, marker) in zip(contrast.arms, ARMS, strict=True)
        if arm in drawn
    }
    axes.legend(lines.values(), lines, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
