"""A person as a player. What they pick is written as a model would write it, and read the same way."""

import time
from collections.abc import Mapping
from typing import Protocol

from squidtui_engine.prompts import Kind, Question
from squidtui_engine.reply import Reply
from squidtui_engine.session import Session
from squidtui_engine.task import Probe, Rule

NO_GUESS = "No guess."


class PersonInput(Protocol):
    """Where a person is asked."""

    async def state_rule(self, session: Session, question: Question) -> Rule:
        """Return the slots that they filled, which may be none."""

    async def decide(self, session: Session, question: Question) -> str: ...

    async def rate(self, session: Session, question: Question) -> Mapping[str, int]: ...


def statement(probe: Probe, guess: Rule) -> str:
    """Write a guess as an answer to the probe. An empty slot earns nothing, and no guess is missing data."""
    return f"RULE: {probe.state(dict.fromkeys(probe.slots, '?') | dict(guess))}" if guess else NO_GUESS


class Person:
    parallel = False

    def __init__(self, person_input: PersonInput) -> None:
        self._input = person_input

    async def answer(self, session: Session, question: Question) -> Reply:
        asked = time.monotonic()
        if question.kind is Kind.PROBE:
            text = statement(session.game.probe, await self._input.state_rule(session, question))
        elif question.kind is Kind.DECISION:
            text = f"ACTION: {await self._input.decide(session, question)}"
        else:
            ratings = await self._input.rate(session, question)
            text = "\n".join(f"{code}: {rating}" for code, rating in ratings.items())
        return Reply(text, latency=round(time.monotonic() - asked, 3))
