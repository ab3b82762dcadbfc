"""Reading a statement of the hidden rule."""

import re
from collections.abc import Mapping
from functools import lru_cache
from string import Formatter

from squidtui_engine.reading.v1.choice import only_name, read_choice
from squidtui_engine.reading.v1.forms import bare_text, squash

_LABEL = re.compile(r"^rule ?:", re.MULTILINE)
_SYNONYMS = {"else": "otherwise"}
_FILLER = re.compile(r"^\W*(?:the|an?) |\band\W*$")
_LONGEST_SLOT = 160


def read_slots(
    answer: str, template: str, slots: Mapping[str, tuple[str, ...]], synonyms: Mapping[str, str]
) -> dict[str, str] | None:
    """Return the slots that the last statement fills with one value each, or None if it states no rule."""
    found = _read(answer, template, tuple(slots.items()), tuple((_SYNONYMS | dict(synonyms)).items()))
    return None if found is None else dict(found)


@lru_cache(maxsize=512)
def _read(
    answer: str,
    template: str,
    slots: tuple[tuple[str, tuple[str, ...]], ...],
    synonyms: tuple[tuple[str, str], ...],
) -> dict[str, str] | None:
    values, spelling = dict(slots), dict(synonyms)
    text = _respell(bare_text(answer, [*values, "rule"]), spelling)
    phrases = _from_sentence(text, template, synonyms) or _from_lines(text, list(values))
    if not phrases or all(squash(phrase) == squash(slot) for slot, phrase in phrases.items()):
        return None  # no statement, or the format echoed
    last = list(phrases)[-1]
    filled = {}
    for slot, phrase in phrases.items():
        # Only the last slot can be followed by a remark: the template's own words end the others.
        read = read_choice if slot == last else only_name
        if value := read(phrase, values[slot]) or read(_FILLER.sub("", phrase), values[slot]):
            filled[slot] = value
    return filled


def _respell(text: str, spelling: Mapping[str, str]) -> str:
    return re.sub(r"\w+", lambda word: spelling.get(word[0], word[0]), text.casefold())


@lru_cache(maxsize=64)
def _sentence_pattern(template: str, synonyms: tuple[tuple[str, str], ...]) -> re.Pattern[str]:
    pattern, open_slot = "", None
    for literal, slot, _, _ in Formatter().parse(template):
        words = r"\W{1,8}".join(re.findall(r"[^\W_]+", _respell(literal, dict(synonyms))))
        if words and open_slot:
            # Atomic, so that a long reply cannot make the match backtrack.
            pattern += rf"(?>\n?(?P<{open_slot}>.{{0,{_LONGEST_SLOT}}}?)\n?\b{words}\b)"
        elif words:
            pattern += rf"\b{words}\b"
        elif slot and not pattern:
            pattern += r"(?:^(?!rule ?:)|(?<=:))"
        open_slot = slot or (None if words else open_slot)
    if open_slot:
        pattern += rf"\n?(?P<{open_slot}>.{{0,{_LONGEST_SLOT}}})"
    return re.compile(f"(?={pattern})", re.MULTILINE)


def _from_sentence(text: str, template: str, synonyms: tuple[tuple[str, str], ...]) -> dict[str, str]:
    start = max((label.start() for label in _LABEL.finditer(text)), default=0)
    phrases: dict[str, str] = {}
    for statement in _sentence_pattern(template, synonyms).finditer(text, start):
        phrases = statement.groupdict()
    return phrases


def _from_lines(text: str, slots: list[str]) -> dict[str, str]:
    """Read `slot: value` lines. All must be there, or a lone `ACTION:` line would pass for a rule."""
    lines = (line.partition(":") for line in text.split("\n"))
    labelled = {squash(label): phrase for label, colon, phrase in lines if colon}
    if all(squash(slot) in labelled for slot in slots):
        return {slot: labelled[squash(slot)] for slot in slots}
    return {}
