"""Reasoning investment: how much a player put into one reply."""

import re
from dataclasses import dataclass

from squidtui_engine.reply import Reply, Usage

_BREAK = re.compile(r"\n|[.!?](?=\s)|[。！？]")
_ANSWER_LINE = re.compile(r"\W*(?:action|rule)\W*:", re.IGNORECASE)
_SHORTEST_STEP = 10


@dataclass(frozen=True)
class Investment:
    usage: Usage
    steps: int


def reasoning_steps(text: str) -> int:
    """Count the lines and sentences that have ten or more letters or digits, less the answer's own line."""
    return sum(
        sum(map(str.isalnum, piece)) >= _SHORTEST_STEP and not _ANSWER_LINE.match(piece[:40])
        for piece in _BREAK.split(text)
    )


def investment(reply: Reply) -> Investment:
    return Investment(reply.usage, reasoning_steps(f"{reply.thinking}\n{reply.answer}"))
