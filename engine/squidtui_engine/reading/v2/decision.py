"""Reading a decision."""

import re
from functools import lru_cache

from squidtui_engine.reading.base import FORFEIT, Cause
from squidtui_engine.reading.v1.choice import only_name, read_choice
from squidtui_engine.reading.v1.decision import LABEL, last_choice
from squidtui_engine.reading.v1.forms import bare_text
from squidtui_engine.reading.v2.playing_on import NEW_PROMPT, invented_turn
from squidtui_engine.reading.v2.restating import chooses_other, restates
from squidtui_engine.reading.v2.tokens import second_message, split_at_end

# A sentence ends with no space before the label, as it always does in Chinese and Japanese.
STOP_BEFORE_LABEL = re.compile(r"[。！？.!?](?=[*`]{0,3}(?:ACTION|Action)[*` ]{0,3}[:：])")
_NUMBERED = r"(?:turn|round|example) \d"
_HEADING = re.compile(f"^{_NUMBERED}", re.IGNORECASE | re.MULTILINE)
_NUMBERED_LINE = re.compile(rf"^{_NUMBERED}.*\Z", re.IGNORECASE | re.MULTILINE)
_LOOKING_BACK = re.compile(
    rf"\b(?:{_NUMBERED}|examples|options?|history|so far|previous|(?:past|last|earlier) turn)", re.IGNORECASE
)
_THE_PRESENT = re.compile(
    r"\b(?:current(?! score)|^now|(?<!risk )this (?:turn|signal))\b", re.IGNORECASE | re.MULTILINE
)
_LONGEST_LINE = 200


@lru_cache(maxsize=64)
def read_decision(answer: str, actions: tuple[str, ...], can_forfeit: bool) -> str | Cause:
    """Return the action that a visible answer chooses, FORFEIT included, or why it chooses none."""
    names = (*actions, FORFEIT)
    turn, rest = split_at_end(answer)
    choice = _read_message(turn, names)
    if isinstance(choice, Cause):
        return choice
    if rest and (second := _read_message(second_message(rest), names)) in names and second != choice:
        return Cause.AMBIGUOUS
    return Cause.FORFEIT_NOT_ALLOWED if choice == FORFEIT and not can_forfeit else choice


def _read_message(message: str, names: tuple[str, ...]) -> str | Cause:
    text = bare_text(STOP_BEFORE_LABEL.sub(lambda stop: f"{stop[0]}\n", message), ["action"])
    labels = list(LABEL.finditer(text))
    choice = last_choice(text, labels, names)
    if isinstance(choice, Cause) or _is_plain(text, labels):
        return choice
    if _answered_before_a_new_prompt(text, labels, choice, names):
        return Cause.AMBIGUOUS
    if labels and restates(text[labels[-1].end() :], choice, names):
        return Cause.AMBIGUOUS
    if _before_playing_on(text, labels, names) not in (None, choice):
        return Cause.AMBIGUOUS
    return choice


def _is_plain(text: str, labels: list[re.Match[str]]) -> bool:
    """Tell the usual reply, which needs no second look: a line at most, then one label and its name."""
    if len(labels) != 1 or text.count("\n") > 1:
        return False
    return labels[0].end(1) == len(text) and labels[0][1].replace(" ", "").isalpha()


def _answered_before_a_new_prompt(
    text: str, labels: list[re.Match[str]], choice: str, names: tuple[str, ...]
) -> bool:
    """Tell whether another choice, with no label, comes just before a prompt that the model wrote."""
    prompt = NEW_PROMPT.search(text, 1, labels[0].start() if labels else len(text))
    if not prompt:
        return False
    line_before = text[: prompt.start() - 1][-_LONGEST_LINE:].rpartition("\n")[2]
    return chooses_other(line_before, choice, names)


def _before_playing_on(text: str, labels: list[re.Match[str]], names: tuple[str, ...]) -> str | None:
    """Return the choice that the model had made when it began to invent turns, if it did."""
    starts = [label.start() for label in labels] or [len(text)]
    if opening := _opening_choice(text, names):
        name, end = opening
        if invented_turn(text, end, starts[0]) is not None:
            return name
    if len(labels) < 2:
        return None
    recap_start = start_of_recap(text, labels)
    last_is_numbered = on_numbered_line(labels[-1])
    for label, end in zip(labels[:-1], starts[1:], strict=True):
        in_recap = label.start() > recap_start and "ACTION" not in label[0]
        if in_recap or (on_numbered_line(label) and not last_is_numbered):
            continue
        if invented_turn(text, label.end(), end) is not None and (choice := read_choice(label[1], names)):
            return choice
    return None


def _opening_choice(text: str, names: tuple[str, ...]) -> tuple[str, int] | None:
    """Return the name that is the whole first line, and where it ends, unless it begins a list of names."""
    first, _, rest = text.partition("\n")
    name = only_name(first, names) if rest and len(first) < _LONGEST_LINE else None
    return (name, len(first)) if name and not only_name(rest.partition("\n")[0], names) else None


def start_of_recap(text: str, labels: list[re.Match[str]]) -> int:
    """Return where the text starts to look back, so that an `Action:` tells of a past turn or an example.

    The last label must stand apart from those: by the capitals that were asked for, or by a word such as
    "current" after numbered headings.
    """
    last = labels[-1]
    looking_back = None
    if "ACTION" in last[0]:
        looking_back = _LOOKING_BACK.search(text)
    elif _THE_PRESENT.search(text, labels[-2].end(), last.start()):
        looking_back = _HEADING.search(text)
    return looking_back.start() if looking_back else len(text)


def on_numbered_line(label: re.Match[str]) -> bool:
    """Tell whether the label is in a line such as "Turn 2: a red star. ACTION: stay"."""
    return bool(_NUMBERED_LINE.search(label.string, max(label.start() - _LONGEST_LINE, 0), label.start()))
