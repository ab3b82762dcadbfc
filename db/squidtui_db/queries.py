"""Reading stored sessions back."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select, true

from squidtui_db.records import Identity, identity_of, setup_of
from squidtui_db.store import Record, Store
from squidtui_db.tables import CALLS, SESSIONS, TEXTS, TURNS
from squidtui_engine.errors import InputError
from squidtui_engine.setup import Setup

PLAYED = SESSIONS.c.script.is_(None)
"""A titration's trials are single decisions, and are never mixed with sessions."""


@dataclass(frozen=True)
class StoredSession:
    identity: Identity
    setup: Setup
    record: Record
    calls: list[Record]
    """In the order that they were answered."""
    turns: list[Record]


def in_experiment(experiment: str | None) -> ColumnElement[bool]:
    """Choose the sessions of one experiment, or of all."""
    return true() if experiment is None else SESSIONS.c.experiment == experiment


def load_session(store: Store, session_id: str) -> StoredSession | None:
    with store.snapshot() as view:
        query = select(SESSIONS, TEXTS.c.text).join(TEXTS).where(SESSIONS.c.id == session_id)
        found = list(view.records(query))
        if not found:
            return None
        record = found[0]
        calls = select(CALLS).where(CALLS.c.session_id == session_id).order_by(CALLS.c.position)
        turns = select(TURNS).where(TURNS.c.session_id == session_id).order_by(TURNS.c.turn)
        setup = setup_of(record, record.pop("text"))
        return StoredSession(
            identity_of(record), setup, record, list(view.records(calls)), list(view.records(turns))
        )


def find_session(store: Store, prefix: str) -> str:
    """Give the id that starts with `prefix`."""
    query = select(SESSIONS.c.id).where(SESSIONS.c.id.startswith(prefix.lower(), autoescape=True)).limit(2)
    found: list[str] = [record["id"] for record in store.records(query)]
    if len(found) != 1:
        raise InputError(
            f"{'Several sessions' if found else 'No sessions'} in {store.name} have an id that starts with "
            f"{prefix!r}. `squidtui replay` lists them."
        )
    return found[0]


def started_sessions(store: Store, experiment: str | None) -> dict[str, bool]:
    """Say, for each stored session's id, whether it is finished."""
    query = select(SESSIONS.c.id, SESSIONS.c.finished).where(in_experiment(experiment))
    return {record["id"]: record["finished"] for record in store.records(query)}


def status_counts(store: Store, experiment: str, model: str, finished_only: bool = False) -> Counter[str]:
    query = (
        select(SESSIONS.c.status, func.count().label("sessions"))
        .where(
            in_experiment(experiment),
            SESSIONS.c.model == model,
            SESSIONS.c.finished if finished_only else true(),
        )
        .group_by(SESSIONS.c.status)
    )
    return Counter({record["status"]: record["sessions"] for record in store.records(query)})


def spent_usd(store: Store, experiment: str) -> float | None:
    """Add up the cost of the sessions' calls. None if no call has a known price."""
    query = select(func.sum(CALLS.c.cost_usd)).join(SESSIONS).where(in_experiment(experiment))
    with store.reading() as connection:
        total: float | None = connection.scalar(query)
        return total


def slowest_call(store: Store, experiment: str) -> float | None:
    query = select(func.max(CALLS.c.latency)).join(SESSIONS).where(in_experiment(experiment))
    with store.reading() as connection:
        seconds: float | None = connection.scalar(query)
        return seconds


def load_text(store: Store, digest: str) -> str | None:
    with store.reading() as connection:
        text: str | None = connection.scalar(select(TEXTS.c.text).where(TEXTS.c.hash == digest))
        return text
