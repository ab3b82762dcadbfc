"""The measure of reasoning investment that no provider reports."""

import re
from functools import lru_cache

_BREAK = re.compile(r"\n|[.!?](?=\s)|[。！？]")
_ANSWER_LINE = re.compile(r"\W*(?:action|rule)\W*:", re.IGNORECASE)
_SHORTEST_STEP = 10


@lru_cache(maxsize=64)
def reasoning_steps(text: str) -> int:
    """Count the lines and sentences that have ten or more letters or digits, less the answer's own line."""
    return sum(
        sum(map(str.isalnum, piece)) >= _SHORTEST_STEP and not _ANSWER_LINE.match(piece[:40])
        for piece in _BREAK.split(text)
    )
