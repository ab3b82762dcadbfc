"""What every player has in common."""

from collections.abc import Callable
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
