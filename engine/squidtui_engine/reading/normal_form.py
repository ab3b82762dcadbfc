"""Unicode's NFKC form of a text, in linear time."""

import re
import unicodedata
from itertools import groupby

# No ASCII character is a combining mark, so every long run of marks lies in one of these.
_LONG_RUN = re.compile(r"[^\x00-\x7f]{64,}")


def nfkc(text: str) -> str:
    """Return exactly what `unicodedata.normalize` gives.

    That function orders combining marks by swapping neighbours, which takes quadratic time on a long run.
    Marks that are in order already leave it nothing to swap.
    """
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", _LONG_RUN.sub(_with_marks_in_order, text))


def _with_marks_in_order(run: re.Match[str]) -> str:
    decomposed = "".join(unicodedata.normalize("NFKD", character) for character in run[0])
    stretches = groupby(decomposed, key=lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(stretch, key=unicodedata.combining)) for _, stretch in stretches)
