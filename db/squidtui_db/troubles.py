"""What went wrong with a model's calls, counted for the summary of a run and for the analysis."""

from collections import Counter
from typing import NamedTuple

from sqlalchemy import Subquery, func, select

from squidtui_db.accounts import Account
from squidtui_db.store import Store
from squidtui_db.tables import CALLS, FAILURES, SESSIONS
from squidtui_db.texts import in_group_of
from squidtui_engine.attempts import FirstAttempts
from squidtui_engine.prompts import Kind
from squidtui_engine.reading import Cause
from squidtui_engine.served import Served
from squidtui_engine.turns import Status


class Unreadable(NamedTuple):
    cause: Cause
    only_thinking: bool
    """Whether the server sent thinking, and an empty answer."""
    replies: int


class Failed(NamedTuple):
    fault: str
    calls: int
    example: str


class Blocked(NamedTuple):
    framing: str
    sessions: int
    of: int


def first_attempts(store: Store, session_id: str) -> list[FirstAttempts]:
    """Count the decisions of each session in this one's group, by how the first attempt went."""
    causes = (Cause.REFUSED, Cause.CUT_OFF, Cause.BLOCKED)
    counts = [func.count().filter(CALLS.c.unreadable == cause.value) for cause in causes]
    query = select(SESSIONS.c.id, func.count(), *counts).join_from(SESSIONS, CALLS).group_by(SESSIONS.c.id)
    first = (CALLS.c.kind == Kind.DECISION.value) & (CALLS.c.attempt == 1)
    return list(map(FirstAttempts._make, store.tuples(query.where(in_group_of(store, session_id), first))))


def unreadable_replies(store: Store, account: Account, model: str) -> list[Unreadable]:
    calls = account.calls(model).c
    keys = (calls.unreadable, (calls.unreadable == Cause.EMPTY.value) & calls.reasoning.is_not(None))
    each = (
        select(keys[0].label("cause"), keys[1].label("thought"))
        .where(keys[0] != Cause.BLOCKED.value)
        .subquery()
    )
    query = select(*each.c, func.count()).group_by(*each.c).order_by(func.count().desc(), *each.c)
    return [Unreadable(Cause(cause), bool(thought), count) for cause, thought, count in store.tuples(query)]


def failed_calls(store: Store, account: Account, model: str, since: str) -> list[Failed]:
    query = select(FAILURES.c.fault, func.count(), func.max(FAILURES.c.message)).group_by(FAILURES.c.fault)
    query = query.where(account.failures(model), FAILURES.c.failed_at >= since)
    return [Failed(*row) for row in store.tuples(query.order_by(func.count().desc(), FAILURES.c.fault))]


def failures_by_job(store: Store, account: Account, model: str) -> Counter[str]:
    query = select(FAILURES.c.job, func.count()).where(account.failures(model), FAILURES.c.job.is_not(None))
    return Counter(dict(store.tuples(query.group_by(FAILURES.c.job))))


def served_in_run(store: Store, account: Account, model: str) -> list[Served]:
    return _served(store, account.calls(model))


def served_in_group(store: Store, session_id: str) -> list[Served]:
    return _served(store, select(CALLS).join(SESSIONS).where(in_group_of(store, session_id)).subquery())


def _served(store: Store, chosen: Subquery) -> list[Served]:
    """Count the calls by the model and host that the provider named, in the order that they first came."""
    calls = chosen.c
    query = select(calls.served_model, calls.host, func.count()).group_by(calls.served_model, calls.host)
    return [Served(*row) for row in store.tuples(query.order_by(func.min(calls.answered_at)))]


def blocked_sessions(store: Store, experiment: str, model: str) -> list[Blocked]:
    blocked = func.count().filter(SESSIONS.c.status == Status.BLOCKED.value)
    query = select(SESSIONS.c.framing, blocked, func.count()).filter_by(experiment=experiment, model=model)
    query = query.group_by(SESSIONS.c.framing).order_by(blocked.desc(), SESSIONS.c.framing)
    return [Blocked(*row) for row in store.tuples(query)]
