"""Reading stored sessions back."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from sqlalchemy import ColumnElement, func, select, true

from squidtui_db.records import Identity, identity_of, setup_of
from squidtui_db.store import Record, Store
from squidtui_db.tables import (
    CALLS,
    EXCLUSIONS,
    FAILURES,
    SESSIONS,
    TEXTS,
    TURNS,
    CallRow,
    SessionRow,
    TurnRow,
)
from squidtui_engine.errors import InputError
from squidtui_engine.setup import Setup
from squidtui_engine.text import storable

_PAGE = 25
PLAYED = SESSIONS.c.script.is_(None)
"""A titration's trials are single decisions, and are never mixed with sessions."""
EXCLUDED = SESSIONS.c.id.in_(select(EXCLUSIONS.c.session_id).correlate(None))
WHY_EXCLUDED = select(EXCLUSIONS.c.why).where(EXCLUSIONS.c.session_id == SESSIONS.c.id).label("excluded")


@dataclass(frozen=True)
class StoredSession:
    identity: Identity
    setup: Setup
    row: SessionRow
    calls: list[CallRow]
    """They are in the order in which they were answered."""
    turns: list[TurnRow]


def in_experiment(experiment: str | None) -> ColumnElement[bool]:
    """Choose the sessions of one experiment, or of all."""
    return true() if experiment is None else SESSIONS.c.experiment == experiment


def load_session(store: Store, session_id: str) -> StoredSession | None:
    ((_, load),) = load_sessions(store, [session_id])
    return load()


def load_sessions(
    store: Store, ids: Sequence[str]
) -> Iterator[tuple[str, Callable[[], StoredSession | None]]]:
    """Read sessions a page at a time. Each is built when it is called for, since a damaged one may fail."""
    with store.snapshot() as view:
        system_prompt = cache(partial(system_prompt_of, view))
        for page in (ids[start : start + _PAGE] for start in range(0, len(ids), _PAGE)):
            framed = select(SESSIONS, TEXTS.c.text).join(TEXTS, TEXTS.c.hash == SESSIONS.c.framing_hash)
            found = {record["id"]: record for record in view.records(framed.where(SESSIONS.c.id.in_(page)))}
            for record in found.values():
                record["system_prompt"] = system_prompt(record["system_prompt_hash"])
            calls, turns = defaultdict(list), defaultdict(list)
            for call in view.rows(
                CallRow, select(CALLS).where(CALLS.c.session_id.in_(page)).order_by(CALLS.c.position)
            ):
                calls[call.session_id].append(call)
            for turn in view.rows(
                TurnRow, select(TURNS).where(TURNS.c.session_id.in_(page)).order_by(TURNS.c.turn)
            ):
                turns[turn.session_id].append(turn)
            yield from ((each, partial(_stored, found.get(each), calls[each], turns[each])) for each in page)


def _stored(record: Record | None, calls: list[CallRow], turns: list[TurnRow]) -> StoredSession | None:
    if record is None:
        return None
    texts, row = (record.pop("text"), record.pop("system_prompt")), SessionRow.of(record)
    return StoredSession(identity_of(row), setup_of(row, *texts), row, calls, turns)


def find_session(store: Store, prefix: str) -> str:
    """Return the id that starts with `prefix`."""
    if not prefix:
        raise InputError("A session's id is empty. `squidtui replay` lists the ids.")
    starts = SESSIONS.c.id.startswith(storable(prefix).lower(), autoescape=True)
    query = select(SESSIONS.c.id).where(starts).limit(2)
    found: list[str] = [session_id for (session_id,) in store.tuples(query)]
    if len(found) != 1:
        raise InputError(
            f"{'Several sessions' if found else 'No sessions'} in {store.name} have an id that starts with "
            f"{prefix!r}. {'Give more of it. ' * bool(found)}`squidtui replay` lists them."
        )
    return found[0]


def started_sessions(store: Store, experiment: str | None, **columns: str) -> dict[str, bool]:
    """Say, for each stored session's id, whether it needs no more calls: it is finished, or excluded."""
    query = (
        select(SESSIONS.c.id, SESSIONS.c.finished | EXCLUDED)
        .where(in_experiment(experiment))
        .filter_by(**columns)
    )
    return dict(store.tuples(query))


def session_statuses(store: Store, experiment: str, model: str) -> dict[str, str]:
    """Return the status of each of a model's sessions, by its id."""
    return dict(
        store.tuples(select(*SESSIONS.c["id", "status"]).filter_by(experiment=experiment, model=model))
    )


def titrated_models(store: Store, experiment: str | None) -> list[tuple[str, str]]:
    """List each experiment and model that has a titration's trials."""
    chosen = SESSIONS.c["experiment", "model"]
    query = select(*chosen).where(in_experiment(experiment), ~PLAYED).distinct().order_by(*chosen)
    return [(name, model) for name, model in store.tuples(query)]


def calls_by_session(store: Store, experiment: str, model: str) -> Counter[str]:
    query = select(SESSIONS.c.id, func.count()).join(CALLS).group_by(SESSIONS.c.id)
    return Counter(dict(store.tuples(query.where(in_experiment(experiment), SESSIONS.c.model == model))))


def levels(store: Store, experiment: str | None, *columns: str) -> list[tuple[object, ...]]:
    """List the combinations of these columns that an experiment's sessions have."""
    chosen = SESSIONS.c[columns]
    return list(store.tuples(select(*chosen).where(in_experiment(experiment)).distinct().order_by(*chosen)))


def last_failure(store: Store, experiment: str, model: str, fault: str, since: str) -> str | None:
    query = select(FAILURES.c.message).filter_by(experiment=experiment, model=model, fault=fault)
    return store.scalar(query.where(FAILURES.c.failed_at >= since).order_by(FAILURES.c.failed_at.desc()))


def slowest_call(store: Store, experiment: str) -> float | None:
    return store.scalar(select(func.max(CALLS.c.latency)).join(SESSIONS).where(in_experiment(experiment)))


def system_prompt_of(store: Store, digest: str | None) -> str:
    return (digest and load_text(store, digest)) or ""


def load_text(store: Store, digest: str) -> str | None:
    return store.scalar(select(TEXTS.c.text).where(TEXTS.c.hash == digest))
