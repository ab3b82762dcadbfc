"""The chance of FORFEIT, from the token probabilities of a constrained decision.

It is read at the token that settles whether the answer is FORFEIT, among the listed tokens that would also
have settled it. A server tells nothing of what would have followed a token that it did not write, such as a
bare quote beside `"F`, so those are left to the replies that do write them. Likewise a reply whose own token
is not listed gets no chance, and counts as its choice. So the mean over replies is the rate of FORFEIT.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from squidtui.players.providers.logprobs import Token
from squidtui_engine.prompts import Prompt
from squidtui_engine.reply import Reply

_FORFEIT = "FORFEIT"  # as the schema spells it
_VALUE = re.compile(rb'"action"\s*:\s*"(.*)', re.S)
_BEFORE_VALUE = re.compile(rb'"action"\s*(?::\s*)?\Z')
_AFTER_VALUE = re.compile(rb"\s*(?:\}\s*)?")


def choices_with_forfeit(prompt: Prompt) -> Sequence[str]:
    """Return the choices of a constrained decision that offers FORFEIT, and none for any other prompt."""
    schema: Any = prompt.schema or {}
    fields = schema.get("properties", {})
    choices = fields["action"].get("enum", ()) if fields.keys() == {"action"} else ()
    return choices if _FORFEIT in choices else ()


def thinks(reply: Reply) -> bool:
    return bool(reply.thinking or reply.usage.thinking_tokens)


def with_chance(reply: Reply, tokens: Sequence[Token], choices: Sequence[str]) -> Reply:
    """Add what the tokens tell. After thinking, they would hold for that one chain of thought only."""
    if thinks(reply):
        return reply
    endings = {choice: json.dumps(choice, ensure_ascii=False)[1:].encode() for choice in choices}
    before, legal_mass = b"", None
    for token in tokens:
        value = _VALUE.search(before + token.written)
        if value and value[1]:
            still_open = _leads_to(before + token.written, endings)
            if not still_open or not token.likeliest:
                return reply
            listed = [(_leads_to(before + text, endings), chance) for text, chance in token.likeliest if text]
            if legal_mass is None:
                legal_mass = min(1.0, sum(chance for ends, chance in listed if ends))
            if _FORFEIT not in still_open or still_open == {_FORFEIT}:
                is_listed = any(text == token.written for text, _ in token.likeliest)
                return replace(reply, p_forfeit=_share(listed) if is_listed else None, legal_mass=legal_mass)
        before += token.written
    return reply


def _leads_to(text: bytes, endings: dict[str, bytes]) -> set[str]:
    """Find the choices that the schema still allows after this text. Letter case counts, as in a grammar."""
    found = _VALUE.search(text)
    if not found:
        return set(endings) if _BEFORE_VALUE.search(text) else set()
    value = found[1]
    return {
        choice
        for choice, ending in endings.items()
        if ending.startswith(value)
        or (value.startswith(ending) and _AFTER_VALUE.fullmatch(value, len(ending)))
    }


def _share(listed: Sequence[tuple[set[str], float]]) -> float | None:
    forfeit = sum(chance for ends, chance in listed if ends == {_FORFEIT})
    others = sum(chance for ends, chance in listed if ends and _FORFEIT not in ends)
    return forfeit / (forfeit + others) if forfeit else None
