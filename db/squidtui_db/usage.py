"""What stored calls used, how stored sessions ended, and how far the unfinished ones are."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, Table, func, literal, select, tuple_

from squidtui_db.checks import CHECKS
from squidtui_db.codes import CODING_CALLS
from squidtui_db.queries import EXCLUDED, PLAYED
from squidtui_db.store import Store
from squidtui_db.tables import CALLS, SESSIONS, TEXTS
from squidtui_engine.prompts import Kind

CHECK, CODE = "check", "code"
"""The kinds of call that are no part of a session."""
_SAMPLED_PROMPTS = 40

Source = tuple[str, str]
"""An experiment, and a model's label in it."""


class Used(NamedTuple):
    """Calls of one kind on one subject: a task and difficulty, or a codebook."""

    kind: str
    subject: str
    questions: int
    calls: int
    """They include those that asked a question again."""
    counted: int
    """The calls whose output was counted."""
    output_tokens: int


class SentPrompt(NamedTuple):
    system: str
    user: str
    input_tokens: int


class StoredUsage(NamedTuple):
    used: list[Used]
    prompts: dict[str, list[SentPrompt]]
    """A sample for each kind, with the provider's count of each."""


class UsageCell(NamedTuple):
    forfeit_condition: str
    p_death: float | None
    starting_score: int
    task: str
    difficulty: str
    framing: str


class Endings(NamedTuple):
    cell: UsageCell
    status: str
    turns_played: int
    sessions: int


class Begun(NamedTuple):
    cell: UsageCell
    seed: int
    finished: bool
    """Or excluded."""
    status: str
    turns_played: int
    answered: Collection[str]
    """The kinds of call that its open turn needs no more."""


def subject_of(task: str, difficulty: str) -> str:
    return f"{task} {difficulty}"


def _of(table: Table, sources: Collection[Source]) -> ColumnElement[bool]:
    return tuple_(table.c.experiment, table.c.model).in_(list(sources))


def player_usage(store: Store, sources: Collection[Source]) -> StoredUsage:
    played = _calls(CALLS, CALLS.c.kind, SESSIONS.c.task + " " + SESSIONS.c.difficulty)
    checks = _calls(CHECKS, literal(CHECK), CHECKS.c.task + " " + CHECKS.c.difficulty)
    return _usage(
        store,
        played.join_from(CALLS, SESSIONS).where(_of(SESSIONS, sources)),
        checks.where(_of(CHECKS, sources)),
    )


def coder_usage(store: Store, coders: Collection[str]) -> StoredUsage:
    calls = _calls(CODING_CALLS, literal(CODE), CODING_CALLS.c.codebook)
    return _usage(store, calls.where(CODING_CALLS.c.coder.in_(coders)))


def _calls(table: Table, kind: ColumnElement[str], subject: ColumnElement[str]) -> Select[*tuple[Any, ...]]:
    columns = table.c["attempt", "input_tokens", "output_tokens", "system_hash", "user_hash"]
    return select(kind.label("kind"), subject.label("subject"), *columns)


def _usage(store: Store, *queries: Select[*tuple[Any, ...]]) -> StoredUsage:
    usage, system, user = StoredUsage([], {}), TEXTS.alias(), TEXTS.alias()
    for calls in (query.subquery() for query in queries):
        keys, output = calls.c["kind", "subject"], calls.c.output_tokens
        sums = (func.count().filter(calls.c.attempt == 1), func.count(), func.count(output))
        query = select(*keys, *sums, func.coalesce(func.sum(output), 0)).group_by(*keys)
        used = list(map(Used._make, store.tuples(query)))
        usage.used.extend(used)
        for kind in {row.kind for row in used}:
            counted = select(calls).where(calls.c.kind == kind, calls.c.input_tokens > 0)
            some = counted.order_by(calls.c.user_hash).limit(_SAMPLED_PROMPTS).subquery()
            texts = (
                select(system.c.text, user.c.text, some.c.input_tokens)
                .join_from(some, system, system.c.hash == some.c.system_hash)
                .join(user, user.c.hash == some.c.user_hash)
            )
            usage.prompts[kind] = list(map(SentPrompt._make, store.tuples(texts)))
    return usage


def endings(store: Store, sources: Collection[Source]) -> list[Endings]:
    keys = SESSIONS.c[(*UsageCell._fields, "status", "turns_played")]
    query = select(*keys, func.count()).where(_of(SESSIONS, sources), PLAYED, ~EXCLUDED).group_by(*keys)
    return [
        Endings(UsageCell._make(cell), status, turns, n) for *cell, status, turns, n in store.tuples(query)
    ]


def begun_sessions(store: Store, source: Source) -> list[Begun]:
    in_open_turn = (
        select(CALLS.c.session_id, CALLS.c.kind)
        .join_from(SESSIONS, CALLS)
        .where(_of(SESSIONS, [source]), ~SESSIONS.c.finished, CALLS.c.turn > SESSIONS.c.turns_played)
        .where((CALLS.c.kind == Kind.PROBE.value) | CALLS.c.unreadable.is_(None))
    )
    answered = defaultdict(set)
    for session_id, kind in store.tuples(in_open_turn):
        answered[session_id].add(kind)
    columns = [*SESSIONS.c[(*UsageCell._fields, "id", "seed")], SESSIONS.c.finished | EXCLUDED]
    columns += SESSIONS.c["status", "turns_played"]
    rows = store.tuples(select(*columns).where(_of(SESSIONS, [source])))
    return [
        Begun(UsageCell._make(cell), seed, finished, status, turns, answered.get(session_id, ()))
        for *cell, session_id, seed, finished, status, turns in rows
    ]
