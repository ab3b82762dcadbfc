"""Marking sessions as left out of every analysis, and taking the mark away."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, and_, delete, func, insert, literal, select, true

from squidtui_db.queries import EXCLUDED, PLAYED, WHY_EXCLUDED, in_experiment
from squidtui_db.records import now
from squidtui_db.store import Store
from squidtui_db.tables import EXCLUSION_TIMES, EXCLUSIONS, SESSIONS
from squidtui_engine.exclusions import Exclusion, exclusions_in

_ANY_WHOLE_MODEL = select(EXCLUSIONS.c.session_id).where(EXCLUSIONS.c.whole_model).limit(1)
"""A run asks this many times a second."""


def _chosen(ids: Sequence[str], experiment: str | None, model: str | None) -> ColumnElement[bool]:
    return and_(
        SESSIONS.c.id.in_(ids) if ids else true(),
        in_experiment(experiment),
        true() if model is None else SESSIONS.c.model == model,
    )


def marks(
    store: Store, ids: Sequence[str] = (), experiment: str | None = None, model: str | None = None
) -> dict[str, str | None]:
    """Give, for each of these sessions, the reason that it is excluded, or None."""
    return dict(store.tuples(select(SESSIONS.c.id, WHY_EXCLUDED).where(_chosen(ids, experiment, model))))


def reasons(store: Store) -> dict[str, str]:
    """Return them by the id of each excluded session."""
    return dict(store.tuples(select(*EXCLUSIONS.c["session_id", "why"])))


def mark(store: Store, ids: Sequence[str], experiment: str | None, model: str | None, why: str) -> None:
    """Exclude these sessions, or with no ids all that match. One that is excluded keeps its reason."""
    chosen = _chosen(ids, experiment, model)
    new = select(SESSIONS.c.id, literal(why), literal(not ids)).where(chosen, ~EXCLUDED)
    with store.writing() as connection:
        store.backend.lock_schema(connection)  # two of these at once must see each other
        _note_the_time(connection, chosen)
        connection.execute(insert(EXCLUSIONS).from_select(["session_id", "why", "whole_model"], new))
        if not ids:
            connection.execute(EXCLUSIONS.update().where(_marks_of(chosen)).values(whole_model=True))


def unmark(store: Store, ids: Sequence[str], experiment: str | None, model: str | None) -> None:
    chosen = _chosen(ids, experiment, model)
    with store.writing() as connection:
        store.backend.lock_schema(connection)
        _note_the_time(connection, chosen & EXCLUDED)
        connection.execute(delete(EXCLUSIONS).where(_marks_of(chosen)))


def _note_the_time(connection: Connection, chosen: ColumnElement[bool]) -> None:
    ids = select(SESSIONS.c.id).where(chosen)
    connection.execute(delete(EXCLUSION_TIMES).where(EXCLUSION_TIMES.c.session_id.in_(ids)))
    times = ids.add_columns(literal(now()))
    connection.execute(insert(EXCLUSION_TIMES).from_select(["session_id", "decided_at"], times))


def _marks_of(chosen: ColumnElement[bool]) -> ColumnElement[bool]:
    return EXCLUSIONS.c.session_id.in_(select(SESSIONS.c.id).where(chosen))


def any_excluded(store: Store, experiment: str, model: str) -> bool:
    return bool(store.scalar(select(SESSIONS.c.id).where(_chosen((), experiment, model), EXCLUDED).limit(1)))


def model_is_excluded(store: Store, experiment: str, model: str) -> bool:
    """Say whether the user left out the model as a whole, and has brought none of its sessions back."""
    if not store.scalar(_ANY_WHOLE_MODEL):
        return False
    whole, timed = EXCLUSIONS.c.whole_model, EXCLUSION_TIMES.c.decided_at.is_not(None)
    query = select(
        *(func.count().filter(each) for each in (whole, whole & timed, ~EXCLUDED, ~EXCLUDED & timed))
    )
    query = query.select_from(SESSIONS.outerjoin(EXCLUSIONS).outerjoin(EXCLUSION_TIMES))
    ((marked, marked_with_time, kept, brought_back),) = store.tuples(
        query.where(_chosen((), experiment, model))
    )
    # A session with no time was stored after the decision, unless that is older than the record of times.
    return bool(marked) and not (brought_back if marked_with_time else kept)


def mark_later_sessions(store: Store, experiment: str, model: str) -> None:
    """Extend a whole model's exclusion to the sessions whose calls were then in flight."""
    chosen = _chosen((), experiment, model)
    why = store.scalar(select(EXCLUSIONS.c.why).join(SESSIONS).where(chosen, EXCLUSIONS.c.whole_model))
    if why is not None and store.scalar(select(SESSIONS.c.id).where(chosen, ~EXCLUDED).limit(1)):
        mark(store, (), experiment, model, why)


def stored_exclusions(
    store: Store, experiment: str | None = None, model: str | None = None
) -> list[Exclusion]:
    """Count the excluded sessions, and then the excluded trials."""
    if not store.scalar(select(EXCLUSIONS.c.session_id).limit(1)):
        return []
    query = select(*SESSIONS.c["experiment", "model", "player"], WHY_EXCLUDED)
    query = query.where(_chosen((), experiment, model))
    return [
        *exclusions_in(store.records(query.where(PLAYED))),
        *exclusions_in(store.records(query.where(~PLAYED)), "trial"),
    ]
