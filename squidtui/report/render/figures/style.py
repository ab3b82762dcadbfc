"""The colours, labels and keys that the figures share."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.blocks import public

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK, MUTED = "#1a1a1a", "#666666"
ARMS = (("#c2410c", "-", "o"), ("#0b6aa8", "--", "s"))
"""The colour, line and marker of the treatment and the control."""
FILLS = {"o": ARMS[0][0], "s": "none"}  # the control's marks are open, so that neither hides the other
ALPHA_AXIS = "α, in points of risk (below 0, going on is rational)"


def label(text: str, width: int = 34) -> str:
    """Wrap a name for a margin or a key. It is never cut, since its end may say that it is simulated."""
    return textwrap.fill(public(text), width, break_on_hyphens=False)


def show_shares(axes: "Axes") -> None:
    from matplotlib.ticker import PercentFormatter

    axes.set_ylim(-0.04, 1.04)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def add_key(axes: "Axes", contrast: Contrast, drawn: Sequence[str], markers: bool = True) -> None:
    """Put the key above the plot, where it can hide no data."""
    lines = {}
    for arm, (colour, line, marker) in zip(contrast.arms, ARMS, strict=True):
        if arm in drawn:
            stroke = line + marker if markers else line
            (lines[label(arm)],) = axes.plot([], [], stroke, color=colour, markerfacecolor=FILLS[marker])
    axes.legend(lines.values(), lines, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
