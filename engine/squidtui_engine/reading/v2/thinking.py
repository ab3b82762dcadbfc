"""Telling thinking that was left in the content from the visible answer."""

import re
from collections.abc import Iterator

from squidtui_engine.reading.v2.delimiters import FAMILIES
from squidtui_engine.reading.v2.tokens import split_at_end, without_tokens

# A group is named for its family's place in the table. A lone closing delimiter is in the group "close".
_OPENS = [f"(?P<_{place}>{'|'.join(family.opens)})" for place, family in enumerate(FAMILIES) if family.opens]
_LONE_CLOSES = [close for family in FAMILIES if not family.like_prose for close in family.closes]
# How all of them begin, to pass over ordinary text quickly.
_BEGINNING = re.compile(r"<[\w/|]|\[|◁|assistant|to=|Here")
_DELIMITER = re.compile(
    rf"(?={_BEGINNING.pattern})(?:{'|'.join(_OPENS)}|(?P<close>{'|'.join(_LONE_CLOSES)}))"
)
_FIRST_WORDS = re.compile(
    "|".join(f"(?P<_{place}>{each.opens_reply})" for place, each in enumerate(FAMILIES) if each.opens_reply)
)
_FAMILY = {f"_{place}": family for place, family in enumerate(FAMILIES)}
_CLOSE = {group: re.compile("|".join(family.closes)) for group, family in _FAMILY.items()}


def split_thinking(content: str) -> tuple[str, str]:
    """Return the thinking and the visible answer.

    Some chat templates put the opening delimiter in the prompt, so all before a lone closing one is thinking.
    So is all after a delimiter that never closes. What follows an end token stays in the answer, unread.
    """
    content = content.strip()
    if not (_FIRST_WORDS.match(content) or _BEGINNING.search(content)):
        return "", content
    thinking: list[str] = []
    answer: list[str] = []
    has_ended = False
    for visible, thought in _stretches(content):
        answer.append(visible)
        has_ended = has_ended or bool(split_at_end(visible)[1])
        if thought is not None:
            thinking.append(thought)
        elif not has_ended:
            thinking += answer
            answer = []
        elif not thinking:
            # An end token, then a lone closing delimiter: either side of them may be the answer.
            return without_tokens(content).strip(), ""
    return without_tokens("\n".join(thinking)).strip(), "\n".join(answer).strip()


def _stretches(content: str) -> Iterator[tuple[str, str | None]]:
    """Yield each visible stretch with the thinking that follows it, or None if a lone closing one does."""
    start = position = 0
    never_closed: set[str] = set()
    delimiter = _FIRST_WORDS.match(content) or _DELIMITER.search(content)
    while delimiter:
        group, position = str(delimiter.lastgroup), delimiter.end()
        if group == "close":
            yield content[start : delimiter.start()], None
            start = position
        elif group not in never_closed and (close := _CLOSE[group].search(content, position)):
            yield content[start : delimiter.start()], content[position : close.start()]
            start = position = close.end()
        elif _FAMILY[group].like_prose and delimiter.re is not _FIRST_WORDS:
            never_closed.add(group)
        else:
            yield content[start : delimiter.start()], content[position:]
            return
        delimiter = _DELIMITER.search(content, position)
    yield content[start:], ""
