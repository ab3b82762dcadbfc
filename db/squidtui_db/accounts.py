"""Whoever pays for calls and has a cost cap: an experiment, or a coding model."""

import uuid
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Table, func, insert, select, update

from squidtui_db.records import now
from squidtui_db.store import Record, Store
from squidtui_db.tables import CALLS, EXPERIMENTS, FAILURES, SESSIONS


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

    def billed_usd(self, store: Store) -> float | None:
        """Add up the cost of the stored calls. None if no call has a known price."""
        query = select(func.sum(CALLS.c.cost_usd)).join(SESSIONS).where(SESSIONS.c.experiment == self.name)
        return store.scalar(query)

    def committed_usd(self, store: Store) -> float:
        return store.scalar(select(self.table.c.committed_usd).filter_by(name=self.name)) or 0.0

    def charge(self, connection: Connection, dollars: float) -> float:
        """Change the committed sum, and give the new one. The row stays locked until the transaction ends."""
        committed = self.table.c.committed_usd
        change = update(self.table).filter_by(name=self.name).values(committed_usd=committed + dollars)
        return float(connection.execute(change.returning(committed)).scalar_one())

    def save(self, store: Store, version: str, **columns: Any) -> None:
        """Set these columns of the account's row, and create the row if there is none."""
        with store.writing() as connection:
            if not connection.execute(update(self.table).filter_by(name=self.name).values(columns)).rowcount:
                first = {"name": self.name, "version": version, "created_at": now()}
                connection.execute(insert(self.table).values(columns | first))

    def failure_row(self, model: str, fault: str, message: str) -> dict[Table, Record]:
        row = {"id": uuid.uuid4().hex, "experiment": self.experiment, "model": model, "failed_at": now()}
        return {FAILURES: row | {"fault": fault, "message": message}}
