"""What happened when decisions were first asked for."""

from typing import NamedTuple


class FirstAttempts(NamedTuple):
    """A session's decisions, and how many of them met each trouble when first asked."""

    session_id: str
    decisions: int
    refused: int
    cut_off: int
    blocked: int
