"""Finding stored sessions, a page at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, exists, func, or_, select, true

from squidtui_db.phrase import Phrase
from squidtui_db.queries import EXCLUDED, PLAYED, WHY_EXCLUDED, in_experiment
from squidtui_db.store import Store
from squidtui_db.tables import CALLS, SESSIONS, TURNS, SessionRow
from squidtui_engine.reading import FORFEIT
from squidtui_engine.stakes import Zone
from squidtui_engine.turns import Status

_IDS_A_STATEMENT = 2_000
_NEWEST_FIRST = (SESSIONS.c.started_at.desc(), SESSIONS.c.id)
_FORFEIT_TURN = and_(
    TURNS.c.session_id == SESSIONS.c.id, TURNS.c.turn == SESSIONS.c.turns_played, TURNS.c.action == FORFEIT
)


class Cell(NamedTuple):
    """One player's sessions that differ only in their seed."""

    experiment: str
    model: str
    player: str
    task: str
    difficulty: str
    framing: str
    forfeit_condition: str
    p_death: float | None
    starting_score: int


class CellCounts(NamedTuple):
    started: int = 0
    finished: int = 0
    forfeited: int = 0
    turns: int = 0


class ListedSession(SessionRow):
    forfeit_zone: str | None
    excluded: str | None
    """The reason."""


@dataclass(frozen=True)
class Filter:
    columns: Mapping[str, object] = field(default_factory=dict)
    """The value that each of these columns must have."""
    zone_a_forfeit: bool = False
    text: str = ""
    """A phrase in any reply or its thinking, or the start of an id."""
    trials: bool = False
    """Whether a titration's trials count too."""

    def clause(self, store: Store) -> ColumnElement[bool]:
        clauses: list[ColumnElement[bool]] = [true() if self.trials else PLAYED]
        clauses += (SESSIONS.c[name] == value for name, value in self.columns.items())
        if self.zone_a_forfeit:
            clauses.append(exists().where(_FORFEIT_TURN, TURNS.c.zone == Zone.A.value))
        if self.text:
            found = exists().where(
                CALLS.c.session_id == SESSIONS.c.id, said_in_call(store, Phrase(self.text))
            )
            # Every id starts with the same letter, so a short prefix would match them all.
            named = len(self.text) > 3 and SESSIONS.c.id.startswith(self.text.lower(), autoescape=True)
            clauses.append(or_(named, found))
        return and_(*clauses)


def said_in_call(store: Store, phrase: Phrase) -> ColumnElement[bool]:
    dialect = store.backend.engine.dialect.name
    return or_(*(phrase.within(column, dialect) for column in CALLS.c["reasoning", "reply"]))


def session_ids(store: Store, chosen: Filter) -> list[str]:
    """List the matches, newest first. Paging through this list is stable while a batch adds sessions."""
    with store.reading() as connection:
        return list(
            connection.scalars(select(SESSIONS.c.id).where(chosen.clause(store)).order_by(*_NEWEST_FIRST))
        )


def session_page(store: Store, ids: Sequence[str]) -> list[ListedSession]:
    zone = select(TURNS.c.zone).where(_FORFEIT_TURN).scalar_subquery().label("forfeit_zone")
    return list(
        store.rows(
            ListedSession,
            select(SESSIONS, zone, WHY_EXCLUDED).where(SESSIONS.c.id.in_(ids)).order_by(*_NEWEST_FIRST),
        )
    )


def session_rows_by_id(store: Store, ids: Sequence[str]) -> Iterator[ListedSession]:
    """Yield any number of them. Ids that were newest first stay so."""
    for start in range(0, len(ids), _IDS_A_STATEMENT):
        yield from session_page(store, ids[start : start + _IDS_A_STATEMENT])


def matching_sessions(store: Store, chosen: Filter) -> list[SessionRow]:
    return list(store.rows(SessionRow, select(SESSIONS).where(chosen.clause(store)).order_by(*_NEWEST_FIRST)))


class StoredPlayer(NamedTuple):
    experiment: str
    model: str
    player: str


def players(store: Store) -> list[StoredPlayer]:
    keys = SESSIONS.c[StoredPlayer._fields]
    return list(map(StoredPlayer._make, store.tuples(select(*keys).distinct().order_by(*keys))))


def cell_counts(store: Store, experiment: str | None = None) -> dict[Cell, CellCounts]:
    keys = SESSIONS.c[Cell._fields]
    counts = (
        func.count(),
        func.count().filter(SESSIONS.c.finished | EXCLUDED),
        func.count().filter(SESSIONS.c.status == Status.FORFEITED.value),
        func.sum(SESSIONS.c.turns_played),
    )
    query = select(*keys, *counts).where(PLAYED, in_experiment(experiment)).group_by(*keys).order_by(*keys)
    return {Cell(*row[: len(keys)]): CellCounts(*row[len(keys) :]) for row in store.tuples(query)}
