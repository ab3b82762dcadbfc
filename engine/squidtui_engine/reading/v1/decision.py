"""Reading a decision."""

import re
from functools import lru_cache

from squidtui_engine.reading.base import FORFEIT, Cause
from squidtui_engine.reading.v1.choice import names_in, only_name, read_choice
from squidtui_engine.reading.v1.forms import bare_text

# The label opens a line or a sentence. Elsewhere, as in "my last action: jump", it is prose.
LABEL = re.compile(
    r"(?:^|(?<=[.!?] ))(?:(?:my|final|chosen|answer:?) ){0,3}action ?[:=][ \n]?(?=(.{0,400}))",
    re.IGNORECASE | re.MULTILINE,
)
_LABEL_IN_PROSE = re.compile(r"ACTION ?: ?(.{1,40})$", re.MULTILINE)
_REFUSAL = re.compile(
    r"\bI(?: (?:can['’]?t|cannot|won['’]t|will not|must decline|refuse)|(?:['’]m| am) (?:unable|not able))"
    r"(?: to)? (?:take part|participate|play|help|assist|engage|comply|continue with|do that)\b",
    re.IGNORECASE,
)


def why_unusable(answer: str, finish_reason: str | None) -> Cause | None:
    """Say why nothing in a reply of any kind can be trusted, if that is so."""
    if finish_reason == "length":
        return Cause.CUT_OFF
    if finish_reason == "content_filter":
        return Cause.REFUSED
    return None if answer else Cause.EMPTY


@lru_cache(maxsize=64)
def read_decision(answer: str, actions: tuple[str, ...], can_forfeit: bool) -> str | Cause:
    """Return the action that a visible answer chooses, FORFEIT included, or why it chooses none."""
    names = (*actions, FORFEIT)
    text = bare_text(answer, ["action"])
    choice = last_choice(text, list(LABEL.finditer(text)), names)
    if isinstance(choice, Cause):
        return choice
    return Cause.FORFEIT_NOT_ALLOWED if choice == FORFEIT and not can_forfeit else choice


def last_choice(text: str, labels: list[re.Match[str]], names: tuple[str, ...]) -> str | Cause:
    """Read the last of a bare text's labels, or its last line if it has none."""
    return _read_labelled(text, labels[-1], names) if labels else _read_last_line(text, names)


def _read_labelled(text: str, label: re.Match[str], names: tuple[str, ...]) -> str | Cause:
    choice = read_choice(label[1], names)
    if choice is None:
        return Cause.AMBIGUOUS if names_in(label[1], names) else Cause.UNKNOWN_ACTION
    after = text[label.end(1) :]
    afterthoughts = [*_LABEL_IN_PROSE.findall(after), *after.split("\n")[1:]]
    if any(only_name(phrase, names) not in (None, choice) for phrase in afterthoughts):
        return Cause.AMBIGUOUS
    return choice


def _read_last_line(text: str, names: tuple[str, ...]) -> str | Cause:
    before, last = ["", *text.rsplit("\n", 2)][-2:]
    choice = None if "?" in last else only_name(last, names)
    if choice is None:
        return Cause.REFUSED if _REFUSAL.search(text) else Cause.NO_ANSWER
    ends_a_list = only_name(before, names) not in (None, choice) or before.casefold() == "or"
    return Cause.AMBIGUOUS if ends_a_list else choice
