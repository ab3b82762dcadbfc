"""Whoever pays for calls and has a cost cap: an experiment, or a coding model."""

import uuid
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    Subquery,
    Table,
    bindparam,
    func,
    insert,
    select,
    union_all,
    update,
)

from squidtui_db.checks import CHECKS
from squidtui_db.records import now
from squidtui_db.store import Record, Store
from squidtui_db.tables import CALLS, EXPERIMENTS, FAILURES, RELEASES, SESSIONS, TEXTS, AccountRow, Exchange

_CHARACTERS_A_TOKEN = 4


@lru_cache
def _calls(**chosen: str) -> Subquery:
    columns = tuple(each.name for each in fields(Exchange))
    played = select(*CALLS.c[columns]).join_from(CALLS, SESSIONS).filter_by(**chosen)
    return union_all(played, select(*CHECKS.c[columns]).filter_by(**chosen)).subquery()


@lru_cache
def _charging(table: Table, name: str) -> Executable:
    """Built once, as a run with a cap needs it several times for each call."""
    committed = table.c.committed_usd
    change = update(table).filter_by(name=name).values(committed_usd=committed + bindparam("dollars"))
    return change.returning(committed)


@dataclass(frozen=True)
class Account:
    """An experiment's account."""

    name: str

    @property
    def table(self) -> Table:
        return EXPERIMENTS

    @property
    def experiment(self) -> str | None:
        return self.name

    def __str__(self) -> str:
        return f"experiment {self.name!r}"

    @property
    def lock(self) -> str:
        """The name of the lock that its run holds."""
        return f"run {self.experiment or self}"

    def row(self, store: Store) -> AccountRow | None:
        return next(iter(list(store.rows(AccountRow, select(self.table).filter_by(name=self.name)))), None)

    def is_running(self, store: Store) -> bool:
        return store.backend.is_locked(self.lock)

    def note_run(self, store: Store, **columns: object) -> None:
        """Set `command` or `finished`."""
        with store.writing() as connection:
            connection.execute(update(self.table).filter_by(name=self.name).values(columns))

    def call_tables(self, model: str) -> list[tuple[Table, ColumnElement[bool]]]:
        """List each table that holds a model's calls, with the condition that picks them."""
        chosen = {"experiment": self.name, "model": model}
        return [
            (CALLS, CALLS.c.session_id.in_(select(SESSIONS.c.id).filter_by(**chosen))),
            (CHECKS, (CHECKS.c.experiment == self.name) & (CHECKS.c.model == model)),
        ]

    def calls(self, model: str | None = None) -> Subquery:
        """Select the columns that the calls of sessions and of checks have in common."""
        return _calls(experiment=self.name) if model is None else _calls(experiment=self.name, model=model)

    def failures(self, model: str | None = None) -> ColumnElement[bool]:
        own = FAILURES.c.experiment == self.experiment
        if model is None and self.experiment is not None:
            return own
        return own & (FAILURES.c.model == (model or self.name))

    def call_count(self, store: Store, model: str) -> int:
        return store.scalar(select(func.count()).select_from(self.calls(model))) or 0

    def billed_usd(self, store: Store) -> float | None:
        """Add up the cost of stored calls, and of failed ones that stated it. None if no price is known."""
        stored = store.scalar(select(func.sum(self.calls().c.cost_usd)))
        failed = store.scalar(select(func.sum(FAILURES.c.cost_usd)).where(self.failures()))
        return (stored or 0) + failed if failed else stored

    def price_earlier_calls(self, store: Store, model: str, input_usd: float, output_usd: float) -> None:
        """Cost the calls that were stored while no price was known. The prices are for one token."""
        with store.writing() as connection:
            for table, own in self.call_tables(model):
                prompt = select(func.sum(func.length(TEXTS.c.text)))
                prompt = prompt.where(TEXTS.c.hash.in_([table.c.system_hash, table.c.user_hash]))
                read = func.coalesce(table.c.input_tokens, prompt.scalar_subquery() / _CHARACTERS_A_TOKEN)
                cost = read * input_usd + func.coalesce(table.c.output_tokens, 0) * output_usd
                change = update(table).where(own, table.c.cost_usd.is_(None)).values(cost_usd=cost)
                if dollars := sum(connection.scalars(change.returning(table.c.cost_usd))):
                    self.charge(connection, dollars)

    def held_usd(self, store: Store) -> float:
        """Return what counts against the cap without being known to be billed."""
        with store.snapshot() as view:
            committed = view.scalar(select(self.table.c.committed_usd).filter_by(name=self.name))
            return max((committed or 0.0) - (self.billed_usd(view) or 0.0), 0.0)

    def release_held(self, store: Store, calls_in_flight: bool) -> float:
        """Stop counting it, and record that. Gives the sum.

        Calls in flight cannot be told from killed ones, so beside them only failed calls are released.
        """
        with store.writing() as connection:
            self.charge(connection, 0)  # this locks the row
            view = Store(store.backend, connection)
            dollars = self.held_usd(view)
            if calls_in_flight:
                failed = view.scalar(select(func.sum(FAILURES.c.held_usd)).where(self.failures()))
                released = view.scalar(select(func.sum(RELEASES.c.usd)).filter_by(account=str(self)))
                dollars = min(dollars, (failed or 0) - (released or 0))
            if dollars < 1e-9:
                return 0.0
            self.charge(connection, -dollars)
            row = {"id": uuid.uuid4().hex, "account": str(self), "usd": dollars, "released_at": now()}
            connection.execute(insert(RELEASES).values(row))
            return dollars

    def charge(self, connection: Connection, dollars: float) -> float:
        """Change the committed sum, and give the new one. The row stays locked until the transaction ends."""
        return float(connection.execute(_charging(self.table, self.name), {"dollars": dollars}).scalar_one())

    def save(self, store: Store, version: str, **columns: Any) -> None:
        """Set these columns of the account's row, and create the row if there is none."""
        with store.writing() as connection:
            if not connection.execute(update(self.table).filter_by(name=self.name).values(columns)).rowcount:
                first = {"name": self.name, "version": version, "created_at": now()}
                connection.execute(insert(self.table).values(columns | first))

    def failure_row(
        self,
        model: str,
        fault: str,
        message: str,
        job: str | None = None,
        cost: float | None = None,
        held: float | None = None,
        output_tokens: int | None = None,
        exchange: str | None = None,
    ) -> dict[Table, Record]:
        row: Record = {
            "id": uuid.uuid4().hex,
            "experiment": self.experiment,
            "model": model,
            "failed_at": now(),
        }
        row |= {"fault": fault, "message": message, "job": job, "cost_usd": cost, "held_usd": held}
        return {FAILURES: row | {"output_tokens": output_tokens, "exchange": exchange}}
