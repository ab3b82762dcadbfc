"""The forms that ratings and codes come in, reduced to bare lines of `label: value`."""

import re
from collections.abc import Collection
from functools import lru_cache

from squidtui_engine.reading.v1 import forms as first_forms
from squidtui_engine.reading.v1.forms import squash
from squidtui_engine.reading.v2.playing_on import NEW_PROMPT
from squidtui_engine.reading.v2.tables import table_rows_as_lines
from squidtui_engine.reading.v2.tokens import split_at_end

# A number, a yes or a no, and perhaps a remark: "5", "5/7", "5 (a lot)", "yes - it says so".
_CELL_VALUE = re.compile(
    r"(?:\d{1,3}(?:\.\d)?(?: ?(?:/|out of) ?\d{1,2})?|yes|no|true|false)(?:\.?$| ?[(–—-] ?[^\W\d])", re.I
)
# What could be a value, in a remark. "Turn 3", "40 points" and the "no" of "had no effect" could not.
VALUE = re.compile(
    r"(?<!turn )(?<!score of )(?<!out of )(?<![/\w])\d++(?:\.\d)?+(?! ?%| (?:turn|point|example|round)s?\b)"
    r"|\b(?:yes|true|false)\b|^no\b|\bno\b(?! \w)"
    r"|^(?:one|two|three|four|five|six|seven)\b(?! \w)",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\b(?:on reflection|second thought|actually|wait|revise[ds]?|retract|withdraw|scratch that|should be"
    r"|maybe|unsure|unclear|not sure|no idea|n/a|can(?:not|['’]t) (?:say|tell|rate))\b|^\W*$|^<|\?$",
    re.IGNORECASE,
)
_LONGEST_REMARK = 400


def bare_text(answer: str, keys: Collection[str]) -> str:
    """Do what the first reader does to the model's own turn, then `tidy` it."""
    return tidy(plain_text(answer, keys), keys)


def plain_text(answer: str, keys: Collection[str]) -> str:
    return first_forms.bare_text(split_at_end(answer)[0], keys)


@lru_cache(maxsize=64)
def key_pattern(keys: tuple[str, ...]) -> re.Pattern[str]:
    spellings = sorted(("[ -]?".join(map(re.escape, key.split("_"))) for key in keys), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(spellings)})\b", re.IGNORECASE)


@lru_cache(maxsize=64)
def _label_pattern(keys: tuple[str, ...]) -> re.Pattern[str]:
    in_brackets = r"\)?(?: ?\([^()\n]{0,80}\))?"  # "(SD)" or "SD (survival)"
    return re.compile(rf"({key_pattern(keys).pattern}){in_brackets} ?[:=–—-][ \n]?", re.IGNORECASE)


def tidy(text: str, keys: Collection[str]) -> str:
    """Make each key's last label the one that gives its value: a number, a yes or a no.

    Table rows become labelled lines, a later note on a key loses its label, and a question that the model
    invents after a whole answer is cut off.
    """
    text = table_rows_as_lines(text, key_pattern(tuple(keys)), _CELL_VALUE.match)
    labels = list(_label_pattern(tuple(keys)).finditer(text))
    if len({label[1].casefold() for label in labels}) == len(labels):
        return text
    stated: dict[str, str] = {}
    pieces = [text[: labels[0].start()]]
    for label, end in zip(labels, [*(label.start() for label in labels[1:]), len(text)], strict=True):
        key, after = squash(label[1]), text[label.end() : end]
        remark = after[:_LONGEST_REMARK].partition("\n")[0]
        if key in stated and _is_note(remark, stated[key]):
            pieces.append(f"On {label[1]}, ")
        else:
            pieces.append(label[0])
            stated.pop(key, None)
            if value := VALUE.match(remark):
                stated[key] = value[0].casefold()
        if len(stated) == len(keys) and (prompt := NEW_PROMPT.search(text, label.end(), end)):
            return "".join([*pieces, text[label.end() : prompt.start()]]).rstrip()
        pieces.append(after)
    return "".join(pieces)


def _is_note(remark: str, value: str) -> bool:
    """Tell whether a remark is words that neither give another value nor cast doubt on the one given."""
    if _DOUBT.search(remark) or _CELL_VALUE.match(remark):
        return False
    return all(other.casefold() == value for other in VALUE.findall(remark))
