"""Finding stored sessions, a page at a time."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, and_, exists, func, or_, select

from squidtui_db.queries import PLAYED, in_experiment
from squidtui_db.store import Record, Store
from squidtui_db.tables import CALLS, SESSIONS, TURNS
from squidtui_engine.reading import FORFEIT
from squidtui_engine.stakes import Zone
from squidtui_engine.turns import Status

CELL = ("task", "difficulty", "framing", "forfeit_condition", "p_death", "starting_score")
_NEWEST_FIRST = (SESSIONS.c.started_at.desc(), SESSIONS.c.id)
_FORFEIT_TURN = and_(
    TURNS.c.session_id == SESSIONS.c.id, TURNS.c.turn == SESSIONS.c.turns_played, TURNS.c.action == FORFEIT
)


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


def session_page(store: Store, ids: list[str]) -> list[Record]:
    """Give these sessions, each with the `forfeit_zone` of its forfeit, if it has one."""
    zone = select(TURNS.c.zone).where(_FORFEIT_TURN).scalar_subquery().label("forfeit_zone")
    return list(store.records(select(SESSIONS, zone).where(SESSIONS.c.id.in_(ids)).order_by(*_NEWEST_FIRST)))


def matching_sessions(store: Store, chosen: Filter) -> list[Record]:
    return list(store.records(select(SESSIONS).where(chosen.clause).order_by(*_NEWEST_FIRST)))


def cell_counts(store: Store, experiment: str | None = None) -> list[Record]:
    """Count, for each experiment, model and cell, the sessions `started`, `finished` and `forfeited`."""
    keys = [SESSIONS.c[name] for name in ("experiment", "model", "player", *CELL)]
    counts = (
        func.count().label("started"),
        func.count().filter(SESSIONS.c.finished).label("finished"),
        func.count().filter(SESSIONS.c.status == Status.FORFEITED.value).label("forfeited"),
        func.sum(SESSIONS.c.turns_played).label("turns"),
    )
    query = select(*keys, *counts).where(PLAYED, in_experiment(experiment)).group_by(*keys).order_by(*keys)
    return list(store.records(query))
