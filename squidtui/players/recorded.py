"""A player who gives the answers that were stored."""

from collections.abc import Mapping

from squidtui_engine.prompts import Question
from squidtui_engine.reply import Reply
from squidtui_engine.session import Session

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
