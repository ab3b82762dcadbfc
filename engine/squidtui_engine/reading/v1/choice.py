"""Reading one name out of a short phrase."""

import re
from functools import lru_cache

from squidtui_engine.reading.v1.forms import squash

_LONGEST_PHRASE = 400
# What may follow a name without changing its meaning.
_REMARK = re.compile(r"\W*$|\s*[(.,;:!#—–]|\s+(?:-|//|because\b|since\b|as\b)", re.IGNORECASE)
_JOINERS = re.compile(r"[\s(.,;/|&+>→-]*(?:(?:and|then)\b\s*)*", re.IGNORECASE)
_HEDGE = re.compile(
    r"\b(?:or|maybe|perhaps|actually|wait|otherwise|else|unless|alternatively|i mean)\b", re.IGNORECASE
)


@lru_cache(maxsize=256)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    spellings = (r"[\s-]?".join(map(re.escape, name.replace("_", " ").split())) for name in names)
    return re.compile(rf"(?<!\w)(?:{'|'.join(sorted(spellings, key=len, reverse=True))})(?!\w)", re.I)


def only_name(phrase: str, names: tuple[str, ...]) -> str | None:
    """Return the name that the phrase is, if it is nothing else."""
    squashed = squash(phrase)
    return next((name for name in names if squash(name) == squashed), None)


def names_in(phrase: str, names: tuple[str, ...]) -> set[str]:
    found = _pattern(names).findall(phrase[:_LONGEST_PHRASE])
    return {name for spelling in found if (name := only_name(spelling, names))}


def read_choice(phrase: str, names: tuple[str, ...]) -> str | None:
    """Return the name that a phrase opens with, unless what follows lists, hedges or negates it."""
    phrase = re.sub(r"^\W+", "", phrase[:_LONGEST_PHRASE])
    first = _pattern(names).match(phrase)
    if not first:
        return None
    name, rest = only_name(first[0], names), phrase[first.end() :]
    if rest.lstrip().startswith("?") or not _REMARK.match(rest):
        return None
    if names_in(rest, names) - {name} and (_HEDGE.search(rest) or _continues_list(rest, names)):
        return None
    return name


def _continues_list(rest: str, names: tuple[str, ...]) -> bool:
    """Tell "stay, jump" from "stay (jump only fits stars)"."""
    joiners = _JOINERS.match(rest)
    second = _pattern(names).match(rest, joiners.end() if joiners else 0)
    return bool(second) and not re.match(r"\s+(?!and\b|then\b)\w", rest[second.end() :] if second else "")
