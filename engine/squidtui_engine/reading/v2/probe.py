"""Reading a statement of the hidden rule."""

import re
from collections.abc import Mapping
from functools import lru_cache

from squidtui_engine.reading.v1 import probe as first_probe
from squidtui_engine.reading.v1.choice import names_in, only_name
from squidtui_engine.reading.v1.forms import bare_text
from squidtui_engine.reading.v2.forms import key_pattern
from squidtui_engine.reading.v2.playing_on import invented_turn
from squidtui_engine.reading.v2.restating import ASIDE
from squidtui_engine.reading.v2.tables import table_rows_as_lines
from squidtui_engine.reading.v2.tokens import split_at_end

_LABEL = re.compile(r"^RULE ?:", re.MULTILINE)
# A line that gives the rule again: under a word such as "final", or under "rule" in another language.
_RESTATED = re.compile(
    r"^(?P<label>(?:\w{1,12} ){0,2}"
    r"(?:(?:final|revised|corrected|updated)(?: (?:rule|answer|guess))?|correction"
    r"|regla|regra|règle|regel|regola|reguła|kural|aturan|правило|규칙|\w{0,4}(?:规则|規則|ルール))"
    r"(?: final)?) ?:[ \n]?(?P<statement>.{0,400})",
    re.IGNORECASE | re.MULTILINE,
)


def read_slots(
    answer: str, template: str, slots: Mapping[str, tuple[str, ...]], synonyms: Mapping[str, str]
) -> dict[str, str] | None:
    """Return the slots that the last statement fills, or None if it states no rule or is in doubt."""
    turn = split_at_end(answer)[0]
    if "\n" not in turn:
        return first_probe.read_slots(turn, template, slots, synonyms)
    found = _read_lines(turn, template, tuple(slots.items()), tuple(synonyms.items()))
    return None if found is None else dict(found)


@lru_cache(maxsize=512)
def _read_lines(
    turn: str,
    template: str,
    slots: tuple[tuple[str, tuple[str, ...]], ...],
    synonyms: tuple[tuple[str, str], ...],
) -> dict[str, str] | None:
    def read(text: str) -> dict[str, str] | None:
        return first_probe.read_slots(text, template, dict(slots), dict(synonyms))

    keys = tuple(slot for slot, _ in slots)
    values = tuple(dict.fromkeys(value for _, options in slots for value in options))
    text = bare_text(turn, [*keys, "rule"])
    filled = read(turn)
    if filled is None and "|" in text:
        filled = read(table_rows_as_lines(text, key_pattern(keys), lambda cell: only_name(cell, values)))
    if filled is None:
        return None
    if (end := _end_of_own_turn(text)) is not None and read(text[:end]) not in (None, filled):
        return None
    restated = _last_restatement(text)
    if restated and read(restated.string[restated.start() :]) is None:
        # It is not in the template's words, so it can be checked but not read.
        return None if names_in(restated["statement"], values) - set(filled.values()) else filled
    return filled


def _end_of_own_turn(text: str) -> int | None:
    """Return where the model begins to invent turns after a `RULE:` line, if it does."""
    starts = [label.start() for label in _LABEL.finditer(text)]
    turns = (
        invented_turn(text, start, end) for start, end in zip(starts, [*starts[1:], len(text)], strict=False)
    )
    return next((start for start in turns if start is not None), None)


def _last_restatement(text: str) -> re.Match[str] | None:
    lines = [line for line in _RESTATED.finditer(text) if not ASIDE.search(line["label"])]
    return lines[-1] if lines else None
