"""Turning a figure into a file's bytes, in the report's style."""

import io
import logging
import warnings
from functools import cache

from matplotlib import font_manager, style
from matplotlib.figure import Figure as Canvas
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from squidtui.report.blocks import SIMULATED, Figure
from squidtui.report.render.figures.style import MUTED, NARROW_WIDTH, SMALL, WIDTH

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
    """Give an SVG or a PDF, and the characters that no installed font could draw in it."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    # "default" sets aside the user's own matplotlibrc, which may ask for TeX.
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|.*does not support .* natively")
        canvas = Canvas(figsize=(NARROW_WIDTH if narrow else WIDTH, figure.height), layout="constrained")
        figure.draw(canvas)
        if figure.simulated:
            canvas.suptitle(SIMULATED, x=0.99, ha="right", size=SMALL, weight="bold", color=MUTED)
        missing = _add_fonts(canvas.findobj(Text))
        file = io.BytesIO()
        canvas.savefig(file, format=form, metadata=_UNDATED[form])
    return file.getvalue(), missing if form == "pdf" else set()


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
