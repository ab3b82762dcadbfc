"""Token probabilities on the wire: how each server is asked for them, and the shapes that they come in."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from squidtui.players.providers.wire import Json, Listing
from squidtui.players.spec import Endpoint

MOST_ALTERNATIVES = 20  # the limit of every server but llama.cpp
_MASKED = -9999  # how OpenAI and vLLM write a chance of 0


@dataclass(frozen=True)
class Token:
    written: bytes
    likeliest: list[tuple[bytes, float]]
    """The tokens that were most likely in its place, each with a chance above 0."""


def asking(params: Json, count: int, listing: Listing, endpoint: Endpoint) -> Json:
    """Add the request for the `count` likeliest tokens at each place."""
    extra = params.get("extra_body", {})
    wanted: Json = {"logprobs": True, "top_logprobs": count}
    # What is in extra_body passes litellm unchanged. It would refuse Gemini's, and misplace Ollama's.
    if endpoint is Endpoint.COMPLETIONS:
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
        for text, top in zip(piece["tokens"], piece["top_logprobs"], strict=True):
            yield _token({"token": text}, (({"token": one}, value) for one, value in top.items()))
    else:
        for entry in piece.get("content") or ():
            yield _token(entry, ((one, one["logprob"]) for one in entry.get("top_logprobs") or ()))


def _token(written: Json, likeliest: Iterable[tuple[Json, float | None]]) -> Token:
    possible = (
        (_bytes(one), math.exp(min(logprob, 0)))
        for one, logprob in likeliest
        if logprob is not None and logprob > _MASKED
    )
    return Token(_bytes(written), [(text, chance) for text, chance in possible if chance])


def _bytes(entry: Json) -> bytes:
    """A token may end within a character, and then only its bytes are exact."""
    if isinstance(exact := entry.get("bytes"), list):
        return bytes(exact)
    text: str = entry.get("token", "")
    return text.encode(errors="replace")
