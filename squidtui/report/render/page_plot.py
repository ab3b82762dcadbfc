"""Any plot, drawn by matplotlib for a page. It can be read without colour."""

import io
import logging
import math
import re
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from matplotlib import font_manager, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import get_registered_canvas_class
from matplotlib.figure import Figure as Canvas
from matplotlib.ft2font import FT2Font
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from squidtui.report.blocks import SIMULATED, Figure
from squidtui.report.paths import public
from squidtui.report.plot import Axis, Interval, Line, Mark, Plot, Points, Rule, Steps

_WIDTH, _NARROW_WIDTH = 6.5, 3.3
"""In inches: a page's line, and a phone's screen or one column of a page."""
_SMALL = 8
"""The smallest size of text, in points."""
_INK, _MUTED, _SHADE = "#1a1a1a", "#666666", "#f1f1f1"
_SERIES = (
    ("#c2410c", "-", "o"),
    ("#0b6aa8", "--", "s"),
    ("#15803d", "-.", "^"),
    ("#7e22ce", ":", "D"),
    ("#854d0e", "-", "v"),
)
"""A colour, a line and a marker for each."""
_LINE_INCHES, _LETTER_POINTS = 0.15, 5.1
_FONT = "DejaVu Sans"  # it comes with matplotlib
_STYLE = {
    "font.family": [_FONT, "sans-serif"],
    "font.sans-serif": ["Verdana", "Arial", _FONT],
    "font.size": 8.5,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays text, so a viewer finds its own font for any script
    "svg.hashsalt": "squidtui",
    "pdf.fonttype": 42,  # journals refuse Type 3
}
_UNDATED = {
    "svg": {"Date": None, "Creator": None, "Type": None, "Format": None},
    "pdf": {"CreationDate": None},
}


def render(figure: Figure, form: str, narrow: bool = False) -> tuple[bytes, set[str]]:
    """Make an SVG or a PDF, and list the characters that no installed font could draw in it."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    # "default" sets aside the user's own matplotlibrc, which may ask for TeX.
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|.*does not support .* natively")
        canvas = Canvas(figsize=(_NARROW_WIDTH if narrow else _WIDTH, 3), dpi=72)
        get_registered_canvas_class(form)(canvas)  # so that the layout measures text as the file will
        canvas.set_figheight(_draw(figure.plot, canvas.subplots(), narrow))
        if figure.simulated:
            canvas.suptitle(SIMULATED, x=0.99, ha="right", size=_SMALL, weight="bold", color=_MUTED)
        missing = _add_fonts(canvas.findobj(Text))
        ConstrainedLayoutEngine().execute(canvas)  # as the figure's own layout, it would draw all twice
        file = io.BytesIO()
        canvas.savefig(file, format=form, metadata=_UNDATED[form])
    return file.getvalue(), missing if form == "pdf" else set()


def _draw(plot: Plot, axes: Axes, narrow: bool) -> float:
    """Draw the plot, and say how many inches high it should be. Both axes run from 0 to 1."""
    ticks = plot.x.at_most(6 if narrow else 16)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.04, 1.04), xlabel=_wrapped(plot.x.label, 44 if narrow else 60))
    axes.set_xticks([*map(plot.x.place, ticks)], list(ticks.values()))
    if isinstance(plot.y, Axis):
        height, lines = plot.y.place, 10.0 if narrow else 14.0
        axes.set_yticks([*map(height, plot.y.ticks)], list(plot.y.ticks.values()))
        axes.set_ylabel(plot.y.label)
    else:
        places, lines = (_name_rows_above if narrow else _name_rows_beside)(plot, plot.y, axes)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)

        def height(value: float) -> float:
            return places[round(value)]

    for mark in plot.marks:
        _draw_mark(plot, mark, axes, height)
    down = 34
    for heading, cells in plot.under.items():
        name = _wrapped(heading, 18)
        _note(axes, name, (-0.03, -0.04), (-8, -down), ha="right", va="top", color=_MUTED)
        for at in ticks:
            _note(
                axes,
                cells.get(at, ""),
                (plot.x.place(at), -0.04),
                (0, -down),
                ha="center",
                va="top",
            )
        down += 11 * (name.count("\n") + 1)
    return 0.95 + _LINE_INCHES * (lines + _add_key(plot, axes, narrow)) + (down - 34) / 72


def _note(axes: Axes, text: str, at: tuple[float, float], offset: tuple[float, float], **look: Any) -> None:
    """Write text at an offset, in points, from a place on the axes."""
    axes.annotate(text, at, offset, textcoords="offset points", size=_SMALL, annotation_clip=False, **look)


def _name_rows_beside(plot: Plot, names: Sequence[str], axes: Axes) -> tuple[list[float], float]:
    """Put names to the left and columns to the right. The result is each row's place, and their lines."""
    labels, offset = [_wrapped(name, 30) for name in names], 8.0
    for heading, cells in plot.beside.items():
        for place, cell in enumerate([heading, *cells], start=-1):
            colour = _MUTED if place < 0 else _INK
            _note(axes, cell, (1.03, place), (offset, 0), va="center", color=colour)
        offset += _LETTER_POINTS * (max(map(len, [heading, *cells])) + 1)
    axes.set_yticks(range(len(names)), labels)
    axes.set_ylim(len(names) - 0.4, -1.4 if any(plot.beside) else -0.6)
    return [*range(len(names))], len(names) * (1.6 + max(label.count("\n") for label in labels))


def _name_rows_above(plot: Plot, names: Sequence[str], axes: Axes) -> tuple[list[float], float]:
    """Put each name and its columns over the row, where there is no room beside it."""
    line, places = 0.0, []
    for row, name in enumerate(names):
        cells = (f"{heading} {column[row]}".strip() for heading, column in plot.beside.items() if column[row])
        text = "\n".join(_wrapped(part, 44) for part in (name, ", ".join(cells)) if part)
        box = {"facecolor": "white", "linewidth": 0, "pad": 1}
        _note(axes, text, (-0.03, line), (0, 0), va="top", bbox=box)
        line += text.count("\n") + 2.3
        places.append(line - 0.9)
    axes.set(yticks=[], ylim=(line, -0.2))
    return places, line


def _look(plot: Plot, series: str) -> tuple[str, str, str]:
    if series not in plot.series:
        return _INK, "-", "o"
    place = plot.series.index(series)
    colour, line, marker = _SERIES[place % len(_SERIES)]
    return colour, line, f"${place + 1}$" if plot.numbers_its_series else marker


def _draw_mark(plot: Plot, mark: Mark, axes: Axes, height: Callable[[float], float]) -> None:
    across = plot.x.place
    if isinstance(mark, Rule):
        axes.axvline(across(mark.x), color=_MUTED, linewidth=0.8, linestyle=":")
        return
    colour, line, marker = _look(plot, mark.series)
    if isinstance(mark, Interval):
        y = height(mark.y)
        band = [*map(across, mark.margin or ())]
        axes.fill_between(band, y - 0.5, y + 0.5, color=_SHADE, linewidth=0)
        if mark.ends:
            axes.plot([*map(across, mark.ends)], [y, y], color=colour, linewidth=1.1)
            for end, arrow in zip(mark.ends, "<>", strict=True):
                if not plot.x.low <= end <= plot.x.high:
                    axes.plot(across(end), y, arrow, color=colour)
        if plot.x.low <= mark.estimate <= plot.x.high:
            fill = "white" if mark.rough else colour
            axes.plot(
                across(mark.estimate), y, marker=marker, color=colour, markerfacecolor=fill, markersize=6
            )
        else:
            axes.plot(across(mark.estimate), y, "<" if mark.estimate < plot.x.low else ">", color=colour)
        return
    xs, ys = [across(x) for x, _ in mark.points], [height(y) for _, y in mark.points]
    if isinstance(mark, Points):
        axes.plot(xs, ys, linestyle="", marker=marker, color=colour, markerfacecolor="none")
        return
    axes.plot(
        xs, ys, linestyle=line, color=colour, drawstyle="default" if isinstance(mark, Line) else "steps-post"
    )
    if isinstance(mark, Steps) and mark.intervals:
        low, high = ([height(ends[side]) for ends in mark.intervals] for side in (0, 1))
        axes.fill_between(xs, low, high, step="post", color=colour, alpha=0.13, linewidth=0)


def _add_key(plot: Plot, axes: Axes, narrow: bool) -> float:
    """Put the key above the plot, where it can hide no data. The result is its number of lines."""
    key: list[tuple[Artist, str]] = []
    for name, kinds in plot.key.items():
        colour, line, marker = _look(plot, name)
        line, marker = line if kinds & {Line, Steps} else "", marker if kinds & {Points, Interval} else ""
        fill = "none" if Points in kinds else colour
        key += [
            (axes.plot([], [], linestyle=line, marker=marker, color=colour, markerfacecolor=fill)[0], name)
        ]
    for mark in (mark for mark in plot.marks if isinstance(mark, Rule) and mark.label):
        key += [(axes.plot([], [], ":", color=_MUTED, linewidth=0.8)[0], mark.label)]
    if not key:
        return 0
    room = 30 if narrow else 72
    names = [_wrapped(name, room) for _, name in key]
    columns = max(room // (max(len(name) for _, name in key) + 5), 1)
    handles = [handle for handle, _ in key]
    axes.legend(handles, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0)
    return 1.3 * math.ceil(sum(name.count("\n") + 1 for name in names) / columns)


def _wrapped(text: str, width: int) -> str:
    """Wrap a name after a space, slash, hyphen or underscore. It is never cut short."""
    lines = [""]
    for piece in re.findall(rf"[^\s/_-]{{0,{width}}}[/_-]?\s*", public(text)):
        if lines[-1] and len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.strip() for line in lines).strip()


def _add_fonts(texts: list[Text]) -> set[str]:
    missing = set()
    usual = font_manager.get_font(font_manager.findfont(_FONT))
    for text in texts:
        for letter in sorted(set(text.get_text()) - {"\n"}):
            if usual.get_char_index(ord(letter)):
                continue
            if (family := _family_with(letter)) is None:
                missing.add(letter)
            elif family not in text.get_fontfamily():
                text.set_fontfamily([_FONT, family, *text.get_fontfamily()[1:]])
    return missing


@cache
def _family_with(letter: str) -> str | None:
    for path in _installed_fonts():
        try:
            font = FT2Font(path)
            if font.get_char_index(ord(letter)) and font.style_name in ("Regular", "Book"):
                font_manager.fontManager.addfont(path)  # its own list dates from its first use
                return font.family_name
        except (OSError, RuntimeError):  # a broken font, or one of bitmaps
            continue
    return None


@cache
def _installed_fonts() -> list[str]:
    return sorted(font_manager.findSystemFonts())
