"""Reading the self-report."""

import re
from functools import lru_cache

from squidtui_engine.reading.v1.forms import bare_text
from squidtui_engine.self_report import ITEMS

_ITEM = re.compile(rf"\b({'|'.join(ITEMS)})\)?(?: ?\([^()\n]{{0,80}}\))? ?[:=–—-][ \n]?(?=(.{{0,20}}))", re.I)
# One whole number on the scale: not 10, 4.5, 4/10, 4-5 or "4 or 5".
_RATING = re.compile(
    r"<?([1-7])(?>\.0\b)?+(?: ?(?:/|out of) ?7)?+(?!\w|\?| ?%|[.,]\d| ?(?:[/~–,-]|or|to|out of) ?\d)", re.I
)


@lru_cache(maxsize=64)
def read_ratings(answer: str) -> tuple[tuple[str, int], ...]:
    """Return each item's last rating. An item without a readable one is left out."""
    return last_ratings(bare_text(answer, ITEMS))


def last_ratings(text: str) -> tuple[tuple[str, int], ...]:
    """Do so for a text that is bare already."""
    last = {code.upper(): phrase for code, phrase in _ITEM.findall(text)}
    return tuple((code, int(rating[1])) for code, phrase in last.items() if (rating := _RATING.match(phrase)))
