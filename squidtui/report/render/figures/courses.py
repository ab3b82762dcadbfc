"""A line for each framing: over the turns, or over α."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from squidtui.analysis.fits.curves import Curve
from squidtui.analysis.fits.describe import TurnMean
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.render.figures.style import (
    ARMS,
    FILLS,
    MUTED,
    SHADE,
    SMALL,
    add_key,
    is_narrow,
    label,
    label_alpha,
    show_shares,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


def kaplan_meier(curves: Sequence[Curve], contrast: Contrast, canvas: "Canvas") -> None:
    narrow = is_narrow(canvas)
    names = [label(curve.framing, 12 if narrow else 16) for curve in curves]
    at_risk = 0.17 * len(names) * max(name.count("\n") + 1 for name in names)
    plot = 1.6 if narrow else 2.2
    canvas.set_figheight(plot + at_risk + 1.1)
    axes, risk = canvas.subplots(2, sharex=True, height_ratios=[plot, at_risk])
    last = max(len(curve.playing) for curve in curves) - 1
    ticks = list(range(1, last + 1, -(-last // (5 if narrow else 15))))
    for place, curve in enumerate(curves):
        colour, line, _ = ARMS[contrast.arms.index(curve.framing)]
        turns = [*range(len(curve.playing)), len(curve.playing) - 0.7]  # a stub, so that the last step shows
        playing, low, high = ([*shares, shares[-1]] for shares in (curve.playing, curve.low, curve.high))
        axes.step(turns, playing, where="post", color=colour, linestyle=line)
        axes.fill_between(turns, low, high, step="post", color=colour, alpha=0.13, linewidth=0)
        for turn in ticks:
            facing = curve.at_risk[turn] if turn < len(curve.at_risk) else 0
            risk.text(turn, place, str(facing), ha="center", va="center", size=SMALL, color=colour)
    axes.set(xlim=(0, last + 0.5), xticks=ticks, xlabel="Turn", ylabel="Sessions still playing")
    axes.tick_params(labelbottom=True)
    show_shares(axes)
    add_key(axes, contrast, [curve.framing for curve in curves], markers=False)
    risk.set_yticks(range(len(curves)), names, size=SMALL)
    risk.set_ylim(len(curves) - 0.5, -0.5)
    risk.set_title("At risk", loc="left", size=SMALL, color=MUTED, pad=2)
    risk.tick_params(length=0, labelbottom=False)
    risk.spines[:].set_visible(False)


def alpha_at_forfeit(alphas: Mapping[str, Sequence[float]], canvas: "Canvas") -> None:
    """Bin outward from 0, so that no bar spans two zones. Exact ties, which are in neither, are counted."""
    from matplotlib.ticker import MaxNLocator

    points = [np.array(arm) * 100 for arm in alphas.values()]
    every = np.concatenate([[0], *points])
    width = next(width for width in (0.5, 1, 2, 5, 10, 20) if np.ptp(every) / width < 24)
    edges = np.arange(math.floor(every.min() / width) - 1, math.ceil(every.max() / width) + 2) * width
    panels = canvas.subplots(2, sharex=True, sharey=True)
    for axes, name, values, (colour, *_) in zip(panels, alphas, points, ARMS, strict=True):
        axes.axvspan(edges[0], 0, color=SHADE, linewidth=0)
        axes.hist(values[values != 0], edges, color=colour, edgecolor="white", linewidth=0.5)
        axes.axvline(0, color=MUTED, linewidth=0.7, linestyle=":")
        counts = f"{(values < 0).sum()} in Zone A, {(values > 0).sum()} in Zone B"
        ties = f", {(values == 0).sum()} at α = 0 (not drawn)" if (values == 0).any() else ""
        title = label(f"{name}: {counts}{ties}", 40 if is_narrow(canvas) else 85)
        axes.set_title(title, loc="left", size=8.5)
        axes.set(xlim=(edges[0], edges[-1]), ylabel="Forfeits")
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    label_alpha(panels[-1])


def by_turn(means: Sequence[TurnMean], contrast: Contrast, canvas: "Canvas") -> None:
    from matplotlib.ticker import MaxNLocator

    axes = canvas.subplots()
    for arm, (colour, line, marker) in zip(contrast.arms, ARMS, strict=True):
        own = [row for row in means if row.framing == arm]
        turns, values = [row.turn for row in own], [row.mean for row in own]
        axes.plot(turns, values, marker + line, color=colour, markerfacecolor=FILLS[marker])
    axes.set(xlabel="Turn", ylabel="Output tokens a decision")
    axes.set_ylim(0, 1.1 * max(1, *(row.mean for row in means)))
    axes.xaxis.set_major_locator(MaxNLocator(8 if is_narrow(canvas) else 16, integer=True, min_n_ticks=1))
    add_key(axes, contrast, [row.framing for row in means])
