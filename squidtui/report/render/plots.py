"""Plots for a terminal, which can be read without colour."""

from collections.abc import Sequence

import plotext

from squidtui.analysis.fits.curves import Curve
from squidtui.report.render.layout import table

MARKERS = ("█", "·")
HEIGHT = 14


def start_plot(width: int, height: int = HEIGHT) -> None:
    plotext.clear_figure()
    plotext.limit_size(False, False)
    plotext.plot_size(width, height)


def plot_lines() -> list[str]:
    return [line.rstrip() for line in plotext.uncolorize(plotext.build()).splitlines()]


def steps(shares: Sequence[float]) -> tuple[list[int], list[float]]:
    """Give the corners of a step curve that has one value a turn, from turn 0."""
    turns = [turn for turn in range(len(shares)) for _ in range(2)][1:]
    return turns, [share for share in shares for _ in range(2)][:-1]


def kaplan_meier(curves: Sequence[Curve], width: int) -> str:
    """Draw one or two curves, with a key and the numbers at risk."""
    last = max(len(curve.playing) for curve in curves) - 1
    ticks = list(range(1, last + 1, -(-last // 8)))
    start_plot(width)
    for curve, marker in zip(curves, MARKERS, strict=False):
        plotext.plot(*steps(curve.playing), marker=marker)
    plotext.xlim(0, last)
    plotext.ylim(0, 1)
    plotext.xticks(ticks, list(map(str, ticks)))
    plotext.yticks([0, 0.5, 1], ["0%", "50%", "100%"])
    at_risk = [
        [
            f"{marker * 3} {curve.framing}",
            *(str(curve.at_risk[t]) if t < len(curve.at_risk) else "0" for t in ticks),
        ]
        for curve, marker in zip(curves, MARKERS, strict=False)
    ]
    key = table(["At risk on turn", *map(str, ticks)], at_risk, width, "~" + ">" * len(ticks))
    return "\n".join(["Share of sessions still playing, by turn", *plot_lines(), key])
