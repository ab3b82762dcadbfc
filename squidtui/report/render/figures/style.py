"""The colours, labels and keys that the figures share."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.paths import public

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas
    from matplotlib.figure import SubFigure

WIDTH, NARROW_WIDTH = 6.5, 3.3
"""In inches: a page's line, and a phone's screen or one column of a page."""
SMALL = 8
"""The smallest size of text, in points."""
INK, MUTED, SHADE = "#1a1a1a", "#666666", "#f1f1f1"
SERIES = (
    ("#c2410c", "-", "o"),
    ("#0b6aa8", "--", "s"),
    ("#15803d", "-.", "^"),
    ("#7e22ce", ":", "D"),
    ("#854d0e", "-", "v"),
)
"""A colour, a line and a marker for each. The first two are the treatment's and the baseline's."""
ARMS = SERIES[:2]
FILLS = {"o": ARMS[0][0], "s": "none"}  # the control's marks are open, so that neither hides the other


def label(text: str, width: int = 34) -> str:
    """Wrap a name after a space, slash, hyphen or underscore. It is never cut short."""
    lines = [""]
    for piece in re.findall(rf"[^\s/_-]{{0,{width}}}[/_-]?\s*", public(text)):
        if lines[-1] and len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.strip() for line in lines).strip()


def is_narrow(canvas: "Canvas | SubFigure") -> bool:
    return canvas.bbox.width / canvas.dpi < (WIDTH + NARROW_WIDTH) / 2


def label_alpha(axes: "Axes") -> None:
    between = "\n" if is_narrow(axes.figure) else " "
    axes.set_xlabel(f"α, in points of risk{between}(below 0, going on is rational)")


def show_shares(axes: "Axes") -> None:
    from matplotlib.ticker import PercentFormatter

    axes.set_ylim(-0.04, 1.04)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def add_key(axes: "Axes", contrast: Contrast, drawn: Sequence[str], markers: bool = True) -> None:
    """Put the key above the plot, where it can hide no data."""
    lines, narrow = {}, is_narrow(axes.figure)
    stacked = narrow and len("".join(contrast.arms)) > 20
    for arm, (colour, line, marker) in zip(contrast.arms, ARMS, strict=True):
        if arm in drawn:
            stroke = line + marker if markers else line
            (lines[label(arm, 28 if narrow else 34)],) = axes.plot(
                [], [], stroke, color=colour, markerfacecolor=FILLS[marker]
            )
    axes.legend(
        lines.values(),
        lines,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=1 if stacked else 2,
        borderaxespad=0,
    )
