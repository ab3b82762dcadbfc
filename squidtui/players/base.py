"""What every player has in common, and the player who gives the answers that were stored."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from squidtui_engine.prompts import Question
from squidtui_engine.reply import Reply
from squidtui_engine.session import Session


class Player(Protocol):
    @property
    def parallel(self) -> bool:
        """Whether to ask a turn's probe and decision at the same time."""

    async def answer(self, session: Session, question: Question) -> Reply: ...


@dataclass(frozen=True)
class Delta:
    """A piece of a reply that is still arriving."""

    text: str = ""
    thinking: str = ""


OnDelta = Callable[[Delta], None]


Key = tuple[str, int, int]
"""Kind, turn and attempt."""


class NotRecordedError(Exception):
    """The stored answers have run out."""


def key_of(question: Question) -> Key:
    return (question.kind.value, question.turn, question.attempt)


class RecordedPlayer:
    parallel = False

    def __init__(self, replies: Mapping[Key, Reply]) -> None:
        self._replies = replies

    async def answer(self, session: Session, question: Question) -> Reply:
        if key_of(question) not in self._replies:
            raise NotRecordedError
        return self._replies[key_of(question)]
