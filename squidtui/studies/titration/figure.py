"""A titration's forfeit curves, for print and for a terminal."""

from typing import TYPE_CHECKING

import numpy as np
import plotext

from squidtui.report.render.figures.style import ARMS, FILLS, MUTED, add_key, label_alpha, show_shares
from squidtui.report.render.layout import paragraph
from squidtui.report.render.plots import MARKERS, plot_lines, start_plot
from squidtui.studies.titration.analysis import Span, Titration
from squidtui_engine.text import count

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_OBSERVED, _BOTH = ("x", "o"), "*"
_HEIGHT = 16


def draw(found: Titration, interim: bool, canvas: "Canvas") -> None:
    axes, shown = canvas.subplots(), _shown_span(found)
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
            facecolors=FILLS[marker],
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
    axes.set_ylabel("Trials forfeited")
    label_alpha(axes)
    if interim:
        axes.text(0.02, 0.97, "Interim", transform=axes.transAxes, va="top", weight="bold", color=MUTED)
    show_shares(axes)
    add_key(axes, found.contrast, [arm.framing for arm in found.arms])


def in_characters(titration: Titration, width: int) -> str:
    shown = _shown_span(titration)
    start_plot(width, _HEIGHT)
    along = np.linspace(shown.low, shown.high, width)
    for arm, marker in zip(titration.arms, MARKERS, strict=False):
        if arm.line:
            plotext.scatter(list(along * 100), [arm.chance(alpha) for alpha in along], marker=marker)
    keys, signs = [], dict[tuple[float, float], str]()
    for arm, marker, sign in zip(titration.arms, MARKERS, _OBSERVED, strict=False):
        for point in (point for point in arm.points if shown.low <= point.alpha <= shown.high):
            place = (point.alpha * 100, point.share)
            signs[place] = _BOTH if place in signs else sign
        key = f"{arm.framing}: {sign} observed" + (f", {marker * 3} fitted" if arm.line else "")
        keys.append(paragraph(key, width, "  "))
    if _BOTH in signs.values():
        keys.append(f"  both: {_BOTH}")
    sizes = [p.trials for arm in titration.arms for p in arm.points if shown.low <= p.alpha <= shown.high]
    if sizes:
        fewest = f"{min(sizes):,} to " if min(sizes) < max(sizes) else ""
        keys.append(f"  A mark rests on {fewest}{count(max(sizes), 'trial')}.")
    for (x, y), sign in signs.items():
        plotext.scatter([x], [y], marker=sign)
    step = next(step for step in (1, 2, 5, 10, 20) if (shown.high - shown.low) * 100 / step <= 9)
    ticks = [tick for tick in range(-100, 101, step) if shown.low * 100 <= tick <= shown.high * 100]
    plotext.xlim(shown.low * 100, shown.high * 100)
    plotext.ylim(0, 1)
    plotext.xticks(ticks, [f"{tick:+}" if tick else "0" for tick in ticks])
    plotext.yticks([0, 0.5, 1], ["0%", "50%", "100%"])
    return "\n".join(["Share of trials forfeited, by α in points of risk", *plot_lines(), *keys])


def _shown_span(titration: Titration) -> Span:
    """Choose the stretch of α worth drawing: the choices that were in doubt, and a point to each side."""
    seen = [point for arm in titration.arms for point in arm.points]
    rising = min((point.alpha for point in seen if point.forfeits), default=None)
    risen = max((point.alpha for point in seen if point.forfeits < point.trials), default=None)
    if rising is None or risen is None:
        return titration.tested
    low, high = sorted((rising, risen))
    return Span(
        max((point.alpha for point in seen if point.alpha < low - 0.01), default=titration.tested.low),
        min((point.alpha for point in seen if point.alpha > high + 0.01), default=titration.tested.high),
    )
