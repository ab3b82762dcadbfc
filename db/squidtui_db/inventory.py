"""How much is stored, counted in the database."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sqlalchemy import Table, func, select

from squidtui_db.checks import CHECKS
from squidtui_db.records import PlayerKind
from squidtui_db.store import Store
from squidtui_db.tables import CALLS, FAILURES, SESSIONS


@dataclass
class ModelTotals:
    simulated: bool = False
    trials: bool = False
    """Whether its sessions are a titration's single decisions."""
    statuses: Counter[str] = field(default_factory=Counter)
    calls: int = 0
    failed_calls: int = 0
    cost_usd: float | None = None
    """None where no price is known."""

    def add_cost(self, dollars: float | None) -> None:
        if dollars is not None:
            self.cost_usd = (self.cost_usd or 0) + dollars


def model_totals(store: Store) -> dict[tuple[str, str], ModelTotals]:
    """Return them by experiment and model, in one pass over the calls."""
    totals = defaultdict[tuple[str, str], ModelTotals](ModelTotals)
    who = SESSIONS.c["experiment", "model"]
    keys = SESSIONS.c["experiment", "model", "player", "status"]
    query = select(*keys, func.count(), func.count(SESSIONS.c.script)).group_by(*keys)
    for experiment, model, player, status, sessions, trials in store.tuples(query):
        found = totals[experiment, model]
        found.simulated, found.trials = player == PlayerKind.SIMULATED, trials > 0
        found.statuses[status] += sessions
    # By session first, which an index gives in order, so that only the sessions are sorted.
    each = select(CALLS.c.session_id, func.count().label("calls"), func.sum(CALLS.c.cost_usd).label("usd"))
    paid = each.group_by(CALLS.c.session_id).subquery()
    played = select(*who, func.sum(paid.c.calls), func.sum(paid.c.usd)).join_from(paid, SESSIONS)
    checked = select(*CHECKS.c["experiment", "model"], func.count(), func.sum(CHECKS.c.cost_usd))
    for calls in (played.group_by(*who), checked.group_by(*CHECKS.c["experiment", "model"])):
        for experiment, model, number, dollars in store.tuples(calls):
            totals[experiment, model].calls += int(number)
            totals[experiment, model].add_cost(dollars)
    failed = select(*FAILURES.c["experiment", "model"], func.count(), func.sum(FAILURES.c.cost_usd))
    failed = failed.where(FAILURES.c.experiment.is_not(None)).group_by(*FAILURES.c["experiment", "model"])
    for experiment, model, number, dollars in store.tuples(failed):
        totals[experiment, model].failed_calls = number
        totals[experiment, model].add_cost(dollars or None)
    return dict(totals)


def rows_by(store: Store, table: Table, *columns: str) -> Counter[tuple[str, ...]]:
    """Count a table's rows by the values of these columns of text."""
    keys = table.c[columns]
    query = select(*keys, func.count()).group_by(*keys).order_by(*keys)
    return Counter({row[:-1]: row[-1] for row in store.tuples(query)})


def models_with_calls(store: Store, experiment: str | None) -> set[tuple[str, str]]:
    """Return each experiment and model that has a session or a check."""
    chosen = {} if experiment is None else {"experiment": experiment}
    queries = (select(*table.c["experiment", "model"]).filter_by(**chosen) for table in (SESSIONS, CHECKS))
    return {(name, model) for query in queries for name, model in store.tuples(query.distinct())}
