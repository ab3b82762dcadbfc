"""Answer after answer, as a base model writes them.

A later answer replaces an earlier one only if words between them take that back. Otherwise the reply is in
doubt, and neither is read.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from operator import eq
from typing import NamedTuple

from squidtui_engine.reading.base import FORFEIT, Cause
from squidtui_engine.reading.v1 import forms as first_forms
from squidtui_engine.reading.v1 import probe as first_probe
from squidtui_engine.reading.v1.choice import only_name, read_choice
from squidtui_engine.reading.v1.decision import LABEL
from squidtui_engine.reading.v2 import decision, forms, probe
from squidtui_engine.reading.v2.tokens import split_at_end

_TAKING_BACK = re.compile(
    r"\b(?:wait|actually|hmm+|hold on|on reflection|(?:second|further) thoughts?|then again|after all|instead"
    r"|re(?:consider|think|check|calculat|comput|vis)\w{0,4}|correct(?:ion|ed|ing)|oops|sorry|mistake|misread"
    r"|scratch that|ignore that|take (?:that|it) back|I meant?|chang\w{1,3} my (?:mind|answer|choice)"
    r"|let me|look(?:ing)? (?:back|again)|(?:that|this)(?: is|['’]s) (?:wrong|incorrect|not right)"
    r"|(?:does not|doesn['’]t) fit|contradicts|too (?:risky|high|dangerous)"
    r"|espera|attends|warte|aspetta|en realidad|en fait|eigentlich|подожди)\b"
    r"|(?:^|(?<=[.!?] ))(?:but|however|no(?=[,.!:]))\b"
    r"|等等|不对|但是|不过|更正|待って|やはり|いや|잠깐|하지만",
    re.IGNORECASE | re.MULTILINE,
)
# A base model heads every answer alike, so this counts only where it is new.
_FINAL = re.compile(
    r"\b(?:final(?:ly)?(?! (?:score|points|turn|round))|updated|in summary|in conclusion)\b", re.IGNORECASE
)
_LONGEST_LINE = 400
_RULE_LINE = re.compile(r"^RULE ?:[ \n]?.{0,400}", re.MULTILINE)
# A number, or one or two words that end the line.
_SHORT_VALUE = r"(\d{1,3}+(?:\.\d++)?+|[^\W\d]{1,12}+(?: [^\W\d]{1,12}+)?+(?=\.?$))"


class _Answer(NamedTuple):
    value: object
    start: int
    end: int
    """These two are the ends of its label."""


def _is_in_doubt(text: str, answers: Iterable[_Answer], agree: Callable[..., bool] = eq) -> bool:
    """Tell whether the last answer differs from the one that stood when the model began to run on."""
    given = list(answers)
    first_final = _FINAL.search(text) if len(given) > 1 else None
    for before, after in pairwise(given):
        if agree(before.value, after.value):
            continue
        newly_final = first_final and before.end <= first_final.start() < after.end
        if not (newly_final or _TAKING_BACK.search(text, before.end, after.end)):
            return not agree(before.value, given[-1].value)
    return False


@lru_cache(maxsize=64)
def read_decision(answer: str, actions: tuple[str, ...], can_forfeit: bool) -> str | Cause:
    choice = decision.read_decision(answer, actions, True)
    if isinstance(choice, Cause):
        return choice
    turn = decision.STOP_BEFORE_LABEL.sub(lambda stop: f"{stop[0]}\n", split_at_end(answer)[0])
    text = first_forms.bare_text(turn, ["action"])
    if _is_in_doubt(text, _choices(text, (*actions, FORFEIT), choice)):
        return Cause.AMBIGUOUS
    return Cause.FORFEIT_NOT_ALLOWED if choice == FORFEIT and not can_forfeit else choice


def _choices(text: str, names: tuple[str, ...], last: str) -> Iterator[_Answer]:
    """Yield the choices that are made, and not those that are recalled or weighed."""
    labels = list(LABEL.finditer(text))
    lines = text[: labels[0].start() if labels else None].split("\n")
    bare = [only_name(line, names) if len(line) < _LONGEST_LINE else None for line in lines]
    if bare[0] and not (labels and set(bare) - {None, bare[0]}):  # or else they are a list, or headings
        yield _Answer(bare[0], 0, len(lines[0]))
    if not labels:
        yield _Answer(last, len(text) - len(lines[-1]), len(text))
        return
    made = [(label, read_choice(label[1], names)) for label in labels[:-1]]
    weighs = "ACTION" in labels[-1][0] and any(name == last and "ACTION" not in at[0] for at, name in made)
    recap = decision.start_of_recap(text, labels) if made and not weighs else -1
    for label, name in made:
        recalled = label.start() > recap and "ACTION" not in label[0]
        numbered = decision.on_numbered_line(label) and not decision.on_numbered_line(labels[-1])
        if name and not (recalled or numbered):
            yield _Answer(name, *label.span())
    yield _Answer(last, *labels[-1].span())


def read_slots(
    answer: str, template: str, slots: Mapping[str, tuple[str, ...]], synonyms: Mapping[str, str]
) -> dict[str, str] | None:
    filled = probe.read_slots(answer, template, slots, synonyms)
    if filled is None or answer.count("RULE") < 2:
        return filled
    text = first_forms.bare_text(split_at_end(answer)[0], ["rule"])
    stated = (
        _Answer(found, line.start(), line.start() + len("RULE"))
        for line in _RULE_LINE.finditer(text)
        if (found := first_probe.read_slots(line[0], template, slots, synonyms))
    )
    return None if _is_in_doubt(text, stated, _agree_on_slots) else filled


def _agree_on_slots(first: Mapping[str, str], second: Mapping[str, str]) -> bool:
    return all(first[slot] == second[slot] for slot in first.keys() & second.keys())


def bare_text(answer: str, keys: Collection[str]) -> str:
    return with_doubts(forms.bare_text(answer, keys), keys)


def with_doubts(text: str, keys: Collection[str]) -> str:
    """End a tidy text with `KEY: ?` for each key whose value is in doubt."""
    given: dict[str, list[_Answer]] = {}
    pattern = rf"^({forms.key_pattern(tuple(keys)).pattern}) ?[:=] ?{_SHORT_VALUE}"
    for line in re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE):
        given.setdefault(line[1], []).append(_Answer(line[2].casefold(), *line.span(1)))
    return "\n".join([text, *(f"{key}: ?" for key, own in given.items() if _is_in_doubt(text, own))])
