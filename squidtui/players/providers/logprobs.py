"""Token probabilities on the wire: how each server is asked for them, and the shapes that they come in."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from squidtui.players.providers import oddities
from squidtui.players.providers.wire import Json, Listing
from squidtui.players.spec import Endpoint, ModelSpec

MOST_ALTERNATIVES = 20  # the limit of every server but llama.cpp
_MASKED = -9999  # how OpenAI and vLLM write a chance of 0
_ROUNDING = 0.01


@dataclass(frozen=True)
class Token:
    written: bytes
    likeliest: list[tuple[bytes, float]]
    """The tokens that were most likely in its place, each with a chance above 0."""


def asking(params: Json, count: int, spec: ModelSpec, listing: Listing) -> Json:
    """Add the request for the `count` likeliest tokens at each place."""
    extra = params.get("extra_body", {})
    wanted: Json = {"logprobs": True, "top_logprobs": count}
    # What is in extra_body passes litellm unchanged. It would refuse Gemini's, and misplace Ollama's.
    if spec.endpoint is Endpoint.COMPLETIONS or oddities.counts_in_logprobs(spec):
        wanted = {"logprobs": count}
    elif listing.provider in ("gemini", "vertex_ai") and "gemini" in listing.model:
        config = extra.get("generationConfig", {}) | {"responseLogprobs": True, "logprobs": count}
        wanted = {"generationConfig": config}
    elif listing.provider != "ollama_chat":
        return params | wanted
    return params | {"extra_body": extra | wanted}


def read_tokens(pieces: Iterable[Any]) -> list[Token]:
    """Read what came with a reply, or with each of its chunks. If any is malformed, there are no tokens."""
    try:
        return [token for piece in pieces for token in _tokens(piece)]
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        return []


def _tokens(piece: Any) -> Iterator[Token]:
    if isinstance(piece, list):  # Ollama
        piece = {"content": piece}
    if "chosenCandidates" in piece:  # Gemini, which leaves out a value of 0
        for chosen, top in zip(piece["chosenCandidates"], piece["topCandidates"], strict=True):
            yield _token(chosen, ((one, one.get("logProbability", 0)) for one in top["candidates"]))
    elif piece.get("tokens"):  # the completions endpoint, except llama.cpp's
        own = piece.get("token_logprobs") or [None] * len(piece["tokens"])
        for text, logprob, top in zip(piece["tokens"], own, piece["top_logprobs"], strict=True):
            listed = {} if _has_lost_a_token(top, text, logprob) else top
            yield _token({"token": text}, (({"token": one}, value) for one, value in listed.items()))
    else:
        for entry in piece.get("content") or ():
            yield _token(entry, ((one, one["logprob"]) for one in entry.get("top_logprobs") or ()))


def _token(written: Json, likeliest: Iterable[tuple[Json, float | None]]) -> Token:
    possible = (
        (_bytes(one), math.exp(min(logprob, 0)))
        for one, logprob in likeliest
        if logprob is not None and logprob > _MASKED
    )
    own, listed = _bytes(written), [(text, chance) for text, chance in possible if chance]
    # vLLM may list the written token twice. Another token with its text has a chance of its own.
    return Token(own, [one for at, one in enumerate(listed) if one[0] != own or one not in listed[:at]])


def _has_lost_a_token(top: dict[str, float], written: str, own: float | None) -> bool:
    """Where texts are the keys, a rarer token takes the place of a likelier one that has its text.

    That shows in the written token's own logprob, or as a rare token high in a list that lacks much mass.
    """
    if own is not None and abs(top.get(written, own) - own) > _ROUNDING:
        return True
    chances = {text: math.exp(min(value, 0)) for text, value in top.items() if value is not None}
    missing, rarest_above = 1 - sum(chances.values()), 1.0
    for text, chance in chances.items():
        if 10 * rarest_above < chance <= missing:
            return True
        rarest_above = rarest_above if text == written else min(rarest_above, chance)
    return False


def _bytes(entry: Json) -> bytes:
    """A token may end within a character, and then only its bytes are exact."""
    if isinstance(exact := entry.get("bytes"), list):
        return bytes(exact)
    text: str = entry.get("token", "")
    return text.encode(errors="replace")
