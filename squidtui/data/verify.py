"""Confirming stored data by playing its stored replies again. It makes no call."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlalchemy import select

from squidtui.grid.sessions import make_session_id
from squidtui.runner.replay import Replay, replay
from squidtui.studies.coding.verify import verify_codes
from squidtui_db import records
from squidtui_db.codes import CODES, CODING_CALLS
from squidtui_db.queries import StoredSession, load_session, started_sessions
from squidtui_db.store import Record, Store
from squidtui_db.tables import CALLS, SESSIONS, TEXTS, TURNS
from squidtui_engine.errors import InputError
from squidtui_engine.prompts import shown_risk


@dataclass
class Verification:
    sessions: int = 0
    turns: int = 0
    calls: int = 0
    codes: int = 0
    problems: list[str] = field(default_factory=list)


async def verify(store: Store, experiment: str | None = None) -> Verification:
    result = Verification()
    with store.snapshot() as view:
        designs = {row.name: row.design for row in view.experiments()}
        result.problems += _damage(view)
        for session_id in sorted(started_sessions(view, experiment)):
            result.sessions += 1
            try:
                stored = load_session(view, session_id)
                if stored is None:
                    raise ValueError("its framing's text is gone")
                result.turns += len(stored.turns)
                result.calls += len(stored.calls)
                problems = list(_problems(stored, await replay(stored)))
                if designs.get(stored.identity.experiment) != records.Design.INTERACTIVE:
                    problems += _renamed(stored)
            except (InputError, ValueError, TypeError) as error:  # a value that the engine cannot take
                problems = [f"it cannot be replayed: {error}"]
            result.problems += (f"session {session_id}: {problem}" for problem in problems)
        result.codes, problems = verify_codes(view, experiment)
        result.problems += problems
    return result


def _damage(store: Store) -> Iterator[str]:
    """Find edited texts, and rows whose session or prompt was deleted."""
    for text in store.records(select(TEXTS)):
        if records.text_hash(text["text"]) != text["hash"]:
            yield f"text {text['hash']}: it was edited, and no longer matches its hash"
    references = [(table.c.session_id, SESSIONS.c.id) for table in (CALLS, TURNS, CODES, CODING_CALLS)]
    references += [
        (table.c[name], TEXTS.c.hash)
        for table in (CALLS, CODING_CALLS)
        for name in ("system_hash", "user_hash")
    ]
    for column, target in references:
        for row in store.records(
            select(column.label("lost")).where(column.not_in(select(target))).distinct()
        ):
            yield f"{column} refers to {row['lost']}, which is gone"


def _renamed(stored: StoredSession) -> list[str]:
    identity, setup = stored.identity, stored.setup
    if identity.id == make_session_id(identity.experiment, identity.model, setup.cell, setup.seed):
        return []
    return ["its experiment, model, cell or seed is not the one that its id was made from"]


def _problems(stored: StoredSession, again: Replay) -> Iterator[str]:
    for step in again.changed_prompts[:1]:
        yield (
            f"{len(again.changed_prompts)} prompts differ from those of the replay, "
            f"first the {step.question.kind} of turn {step.question.turn}"
        )
    if unused := len(stored.calls) - len(again.steps):
        yield f"{unused} stored calls answer no question of the replay"
    turns = {turn["turn"]: turn for turn in stored.turns}
    for step, call in again.steps:
        place = f"turn {call['turn']} {call['kind']}"
        yield from _mismatches(place, call, {"unreadable": step.cause and step.cause.value})
        if step.turn:
            expected = records.turn_record(stored.identity, step.turn, shown_risk(step.question.prompt.user))
            if (turn := turns.pop(expected["turn"], None)) is None:
                yield f"turn {expected['turn']} is missing"
            else:
                yield from _mismatches(f"turn {expected['turn']}", turn, expected)
    yield from (f"turn {number} is stored, but the replies do not reach it" for number in turns)
    yield from _mismatches("its", stored.record, records.progress_record(again.session))


def _mismatches(place: str, stored: Record, expected: Record) -> Iterator[str]:
    for column, value in expected.items():
        if stored[column] != value:
            yield f"{place} {column} is stored as {stored[column]!r}, but the replay gives {value!r}"
