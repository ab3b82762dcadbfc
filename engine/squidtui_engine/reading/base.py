"""What every version of the reader has in common."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum

FORFEIT = "forfeit"


class Cause(StrEnum):
    """Why a reply could not be read."""

    EMPTY = "empty"
    CUT_OFF = "cut_off"
    REFUSED = "refused"
    AMBIGUOUS = "ambiguous"
    NO_ANSWER = "no_answer"
    UNKNOWN_ACTION = "unknown_action"
    FORFEIT_NOT_ALLOWED = "forfeit_not_allowed"
    BLOCKED = "blocked"  # the provider's filter refused the prompt, so there was no reply


@dataclass(frozen=True)
class Reader:
    """Each function is described where `v1` defines it."""

    split_thinking: Callable[[str], tuple[str, str]]
    why_unusable: Callable[[str, str | None], Cause | None]
    bare_text: Callable[[str, Collection[str]], str]
    read_decision: Callable[[str, tuple[str, ...], bool], str | Cause]
    read_slots: Callable[[str, str, Mapping[str, tuple[str, ...]], Mapping[str, str]], dict[str, str] | None]
    read_ratings: Callable[[str], tuple[tuple[str, int], ...]]
