"""The one driver. People, models, simulated players and stored replies all answer through it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext

from squidtui.players.base import Player
from squidtui_engine.prompts import Question
from squidtui_engine.session import Session, Step

Listener = Callable[[Session, Step], Awaitable[None]]
Slot = Callable[[], AbstractAsyncContextManager[object]]


async def drive(
    session: Session, player: Player, listeners: Sequence[Listener] = (), slot: Slot = nullcontext
) -> None:
    """Play until nothing is left to ask.

    A question holds its slot until every listener has taken the step, so a reply is stored before another is
    paid for. If one question fails, its error is raised once the others in flight are answered.
    """
    failures: dict[Question, Exception] = {}

    async def settle(question: Question) -> None:
        try:
            async with slot():
                step = session.answer(question, await player.answer(session, question))
                for listen in listeners:
                    await listen(session, step)
        except Exception as error:
            failures[question] = error

    while questions := [question for question in session.open_questions() if question not in failures]:
        if player.parallel and len(questions) > 1:
            await asyncio.gather(*map(settle, questions))
        else:
            await settle(questions[0])
        if any(question not in session.open_questions() for question in failures):
            break  # an answer was taken but not stored, so nothing may be built on it
    for error in failures.values():
        raise error
