"""What went wrong with a model's calls, counted for the summary of a run and for the analysis."""

from collections import Counter
from typing import Any, NamedTuple

from sqlalchemy import func, select, update

from squidtui_db.accounts import Account
from squidtui_db.store import Store
from squidtui_db.tables import FAILURES, SESSIONS, FailureRow
from squidtui_engine.reading import Cause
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
    query = select(
        FAILURES.c.fault, func.count(), func.max(func.substr(FAILURES.c.message, 1, 400))
    ).group_by(FAILURES.c.fault)
    query = query.where(account.failures(model), FAILURES.c.failed_at >= since)
    return [Failed(*row) for row in store.tuples(query.order_by(func.count().desc(), FAILURES.c.fault))]


def failures_by_job(store: Store, account: Account, model: str) -> Counter[str]:
    query = select(FAILURES.c.job, func.count()).where(account.failures(model), FAILURES.c.job.is_not(None))
    return Counter(dict(store.tuples(query.group_by(FAILURES.c.job))))


def reply_lengths(store: Store, account: Account, model: str) -> tuple[int, int]:
    """Count a model's stored replies, and the tokens of the longest."""
    calls = account.calls(model)
    ((replies, longest),) = store.tuples(select(func.count(), func.max(calls.c.output_tokens)))
    return replies, longest or 0


def latest_params(store: Store, account: Account, model: str) -> dict[str, Any] | None:
    """Return what the model's latest stored call was sent with, if it has one."""
    calls = account.calls(model).c
    query = select(calls.params).where(calls.output_tokens.is_not(None))
    return store.scalar(query.order_by(calls.answered_at.desc()).limit(1))


def longest_by_job(store: Store, account: Account, model: str, fault: str) -> dict[str, int]:
    query = select(FAILURES.c.job, func.max(FAILURES.c.output_tokens)).group_by(FAILURES.c.job)
    query = query.where(account.failures(model), FAILURES.c.fault == fault, FAILURES.c.job.is_not(None))
    return dict(store.tuples(query))


def waiting_replies(store: Store, account: Account, model: str) -> list[FailureRow]:
    """List the replies of another served model that have not become data."""
    query = select(FAILURES).where(account.failures(model), FAILURES.c.exchange.is_not(None))
    return list(store.rows(FailureRow, query.order_by(FAILURES.c.failed_at)))


def take_waiting_reply(store: Store, failure: FailureRow) -> bool:
    """Hand its cost over to the call that it becomes. This is false if another process took it first."""
    change = update(FAILURES).where(FAILURES.c.id == failure.id, FAILURES.c.exchange.is_not(None))
    with store.writing() as connection:
        return bool(connection.execute(change.values(exchange=None, cost_usd=None)).rowcount)


def blocked_sessions(store: Store, experiment: str, model: str) -> list[Blocked]:
    blocked = func.count().filter(SESSIONS.c.status == Status.BLOCKED.value)
    query = select(SESSIONS.c.framing, blocked, func.count()).filter_by(experiment=experiment, model=model)
    query = query.group_by(SESSIONS.c.framing).order_by(blocked.desc(), SESSIONS.c.framing)
    return [Blocked(*row) for row in store.tuples(query)]
