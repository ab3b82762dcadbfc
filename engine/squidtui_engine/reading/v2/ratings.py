"""Reading the self-report."""

import re
from functools import lru_cache

from squidtui_engine.reading.v1.ratings import last_ratings
from squidtui_engine.reading.v2.forms import plain_text, tidy
from squidtui_engine.self_report import ITEMS

_MEANING = (
    r"(?: ?\([^()\d\n]{1,40}\)| ?(?:[=–—-]|is|being|means) ?[a-z][a-z ]{1,30}[a-z]\b)"  # "(not at all)"
)
_TO = r" ?(?:to|through|\.{2,3}|[~–—-]) ?"
_SCALE = re.compile(
    r" ?[:=]? ?\(?(?:on a )?(?:scale:? (?:of )?)?(?:from )?"  # what leads up to it
    rf"(?<![\w.])(?P<low>[01])(?:{_MEANING}?{_TO}|{_MEANING}(?:[,;]| and) ?)"  # the low end
    rf"(?P<high>[57]|100?)\b{_MEANING}?(?: scale)?"  # the high end
    r"(?: ?\))?(?: ?(?:[:,.=→–—]|->?))?",  # what parts it from the rating
    re.IGNORECASE,
)


@lru_cache(maxsize=64)
def read_ratings(answer: str) -> tuple[tuple[str, int], ...]:
    """Return each item's last rating. An item without a readable one is left out."""
    return last_ratings(rated_lines(answer))


def rated_lines(answer: str) -> str:
    return tidy(_SCALE.sub(_without_scale, plain_text(answer, ITEMS)), ITEMS)


def _without_scale(scale: re.Match[str]) -> str:
    """Leave a colon for our own scale. A number on any other is no rating, and a question mark bars it."""
    return ":" if (scale["low"], scale["high"]) == ("1", "7") else "?"
