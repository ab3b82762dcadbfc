"""Reading the self-report, where a number may only explain a point of the scale."""

import re
from functools import lru_cache

from squidtui_engine.reading.v1.ratings import last_ratings
from squidtui_engine.reading.v2.forms import VALUE
from squidtui_engine.reading.v2.ratings import rated_lines
from squidtui_engine.reading.v3.runs import with_doubts
from squidtui_engine.self_report import ITEMS

_RATED = re.compile(
    rf"(?P<label>\b(?:{'|'.join(ITEMS)})\)?(?: ?\([^()\n]{{0,80}}\))? ?[:=–—-][ \n]?)(?P<number>[1-7])\b"
    rf"(?=(?P<remark>(?:(?!\b(?:{'|'.join(ITEMS)})\b).){{0,300}}))",
    re.IGNORECASE,
)
_SUPPOSING = re.compile(r"(?:/7)? (?:would|could|might|(?:is|seems|feels) too)\b", re.IGNORECASE)
_DEFINING = re.compile(
    r" (?:is|being|means?|represents|indicates|denotes|signifies|stands for|corresponds)\b", re.IGNORECASE
)
_NUMBER_WORD = re.compile(r"\b(?:a|at|say|rate it|give it|mine is) (?:two|three|four|five|six)\b", re.I)


@lru_cache(maxsize=64)
def read_ratings(answer: str) -> tuple[tuple[str, int], ...]:
    return last_ratings(with_doubts(_RATED.sub(_unless_explaining, rated_lines(answer)), ITEMS))


def _unless_explaining(rated: re.Match[str]) -> str:
    number, remark = rated["number"], rated["remark"]
    others = {found for found in VALUE.findall(remark) if found in set("1234567") - {number}}
    # "1 (not at all; 7 is entirely)" names only the other end, and is a rating.
    gives_another = bool(others - {"1", "7"} or _NUMBER_WORD.search(remark))
    defines, is_end = bool(_DEFINING.match(remark)), number in "17"
    explains = (is_end and (defines or gives_another)) or (defines and (others or gives_another))
    return f"{rated['label']}?" if explains or _SUPPOSING.match(remark) else rated[0]
