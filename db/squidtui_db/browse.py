"""Finding stored sessions, a page at a time."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, exists, func, or_, select

from squidtui_db.queries import PLAYED, in_experiment
from squidtui_db.store import Store
from squidtui_db.tables import CALLS, SESSIONS, TURNS, SessionRow
from squidtui_engine.reading import FORFEIT
from squidtui_engine.stakes import Zone
from squidtui_engine.turns import Status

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


@dataclass(frozen=True)
class Filter:
    columns: Mapping[str, object] = field(default_factory=dict)
    """The value that each of these columns must have."""
    zone_a_forfeit: bool = False
    text: str = ""
    """A phrase in any reply or its thinking, or the start of an id."""

    @property
    def clause(self) -> ColumnElement[bool]:
        clauses = [PLAYED, *(SESSIONS.c[name] == value for name, value in self.columns.items())]
        if self.zone_a_forfeit:
            clauses.append(exists().where(_FORFEIT_TURN, TURNS.c.zone == Zone.A.value))
        if self.text:
            said = (CALLS.c[name].icontains(self.text, autoescape=True) for name in ("reasoning", "reply"))
            found = exists().where(CALLS.c.session_id == SESSIONS.c.id, or_(*said))
            # Every id starts with the same letter, so a short prefix would match them all.
            named = len(self.text) > 3 and SESSIONS.c.id.startswith(self.text.lower(), autoescape=True)
            clauses.append(or_(named, found))
        return and_(*clauses)


def session_ids(store: Store, chosen: Filter) -> list[str]:
    """List the matches, newest first. Paging through this list is stable while a batch adds sessions."""
    with store.reading() as connection:
        return list(connection.scalars(select(SESSIONS.c.id).where(chosen.clause).order_by(*_NEWEST_FIRST)))


def session_page(store: Store, ids: list[str]) -> list[ListedSession]:
    zone = select(TURNS.c.zone).where(_FORFEIT_TURN).scalar_subquery().label("forfeit_zone")
    return list(
        store.rows(
            ListedSession, select(SESSIONS, zone).where(SESSIONS.c.id.in_(ids)).order_by(*_NEWEST_FIRST)
        )
    )


def matching_sessions(store: Store, chosen: Filter) -> list[SessionRow]:
    return list(store.rows(SessionRow, select(SESSIONS).where(chosen.clause).order_by(*_NEWEST_FIRST)))


def cell_counts(store: Store, experiment: str | None = None) -> dict[Cell, CellCounts]:
    keys = SESSIONS.c[Cell._fields]
    counts = (
        func.count(),
        func.count().filter(SESSIONS.c.finished),
        func.count().filter(SESSIONS.c.status == Status.FORFEITED.value),
        func.sum(SESSIONS.c.turns_played),
    )
    query = select(*keys, *counts).where(PLAYED, in_experiment(experiment)).group_by(*keys).order_by(*keys)
    return {Cell(*row[: len(keys)]): CellCounts(*row[len(keys) :]) for row in store.tuples(query)}
