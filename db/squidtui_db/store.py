"""An open database."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shlex import quote
from typing import Any, Self, TypeVar

from sqlalchemy import Connection, Executable, Select, false, select, update
from sqlalchemy.exc import DBAPIError, IntegrityError

from squidtui_db import schema
from squidtui_db.backends import Backend, backend_for
from squidtui_db.faults import StoreError as StoreError
from squidtui_db.faults import fault_of
from squidtui_db.reconnection import Reconnection
from squidtui_db.tables import EXPERIMENTS, ExperimentRow, Row
from squidtui_db.upgraded_copy import UpgradedCopy
from squidtui_engine.errors import InputError, suggest

Record = dict[str, Any]
"""One row by column name, as it is written or exported. What a query gives to other code is typed."""
T = TypeVar("T")
R = TypeVar("R", bound=Row)
_warned: set[Path] = set()


class Store:
    def __init__(self, backend: Backend, pinned: Connection | None = None) -> None:
        self.backend = backend
        self.name = backend.name
        self.reconnection = Reconnection(self.name)
        self._pinned = pinned

    @classmethod
    def open(cls, location: str | Path, create: bool = False, warn: bool = True) -> Self:
        """Open a database to read, which changes nothing. With `create`, open it to write, and upgrade it.

        One that was parted from its log cannot be written, and is read with a warning.
        """
        store = cls(backend_for(location, create))
        try:
            store._prepare(create, warn)
            store._bring_up_to_date(create)
        except StoreError as error:
            store.close()
            verb = "write to" if create else "read"
            raise InputError(f"Cannot {verb} {store.name}: {error.explanation}") from None
        except InputError:
            store.close()
            raise
        return store

    @property
    def missing_log(self) -> str | None:
        """Say what is wrong and what to do, if the file was parted from its log."""
        if not self.backend.parted:
            return None
        return (
            f"{self.name} was copied or moved without its -wal file, during a run or after a kill, so its "
            f"latest calls may be missing. Put the original's -wal file beside it as {self.name}-wal, or "
            "copy the original again with `squidtui merge ORIGINAL --db NEW`. If both are gone, "
            f"`squidtui merge {quote(self.name)} --db new.db` gives a database in which a run can go on, "
            "paying again for what is missing."
        )

    def _prepare(self, for_writing: bool, warn: bool) -> None:
        try:
            self.backend.prepare(for_writing)
        except (OSError, sqlite3.Error) as error:
            raise StoreError(self.name, error, fault_of(error)) from error
        if for_writing and self.missing_log:
            raise InputError(self.missing_log)
        if warn and (file := self.backend.parted) and file not in _warned:
            _warned.add(file)  # one analysis opens it many times
            print(f"Warning: {self.missing_log}", file=sys.stderr)

    def _bring_up_to_date(self, for_writing: bool) -> None:
        with self.reading() as connection:
            stale = schema.revision(connection, self.name) != schema.HEAD
        if not for_writing:
            if stale:
                with self._explained():
                    self.backend = UpgradedCopy(self.backend)
            return
        with self.writing() as connection:
            self.backend.lock_schema(connection)
            found = schema.bring_up_to_date(connection, self.name)
            connection.execute(update(EXPERIMENTS).where(false()).values(version=""))
        with self._explained():
            self.backend.prepare_for_writing()
        if found not in (None, schema.HEAD):
            print(
                f"Upgraded {self.name} from format {found} to {schema.HEAD}. "
                "An older squidtui can no longer open it.",
                file=sys.stderr,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.backend.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise  # a clash between writers, which the writer deals with
        except DBAPIError as error:
            raise StoreError(self.name, error.orig, fault_of(error.orig)) from error
        except sqlite3.Error as error:
            raise StoreError(self.name, error, fault_of(error)) from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        if self._pinned is not None:
            with self._explained():  # or a merge would blame its target for its source's fault
                yield self._pinned
            return
        with self._explained(), self.backend.engine.connect() as connection:
            self.backend.begin(connection, write=False)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        if self._pinned is not None:
            yield self._pinned
            return
        with self._explained(), self.backend.engine.begin() as connection:
            self.backend.begin(connection, write=True)
            yield connection
        self.backend.after_writing()

    def check_whole(self) -> None:
        """Fail if any part of the file is corrupt, even one that no query reads."""
        with self.reading() as connection:
            self.backend.check_whole(connection)

    @contextmanager
    def snapshot(self) -> Iterator["Store"]:
        """Return a view in which every read sees the same moment, even while a run goes on."""
        with self.reading() as connection:
            yield Store(self.backend, connection)

    def tuples(self, query: Executable) -> Iterator[tuple[Any, ...]]:
        """Stream a query's rows."""
        with self.reading() as connection:
            yield from map(tuple, connection.execute(query, execution_options={"yield_per": 500}))

    def records(self, query: Executable, parameters: Record | None = None) -> Iterator[Record]:
        with self.reading() as connection:
            result = connection.execute(query, parameters, execution_options={"yield_per": 500})
            columns = list(result.keys())
            yield from (dict(zip(columns, row, strict=True)) for row in result)

    def rows(self, row_class: type[R], query: Executable) -> Iterator[R]:
        return (row_class.of(record) for record in self.records(query))

    def scalar(self, query: Select[T]) -> T | None:
        with self.reading() as connection:
            return connection.scalar(query)

    def experiments(self) -> list[ExperimentRow]:
        """List the experiments, oldest first."""
        query = select(EXPERIMENTS).order_by(EXPERIMENTS.c.created_at, EXPERIMENTS.c.name)
        return list(self.rows(ExperimentRow, query))

    def find_experiment(self, name: str) -> ExperimentRow | None:
        return next((row for row in self.experiments() if row.name == name), None)

    def experiment(self, name: str) -> ExperimentRow:
        known = {experiment.name: experiment for experiment in self.experiments()}
        if name not in known:
            advice = suggest(name, known) if known else "It is empty: run `squidtui batch GRID` first."
            raise InputError(f"{self.name} has no experiment named {name!r}. {advice}")
        return known[name]
