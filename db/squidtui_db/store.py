"""An open database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlalchemy import Connection, Executable, Select, false, select, update
from sqlalchemy.exc import DBAPIError, IntegrityError, OperationalError

from squidtui_db import schema
from squidtui_db.backends import Backend, backend_for
from squidtui_db.tables import EXPERIMENTS, ExperimentRow, Row
from squidtui_engine.errors import InputError, UnfinishedError, suggest

Record = dict[str, Any]
"""One row by column name, as it is written or exported. What a query gives to other code is typed."""
T = TypeVar("T")
R = TypeVar("R", bound=Row)


class StoreError(UnfinishedError):
    """The database failed while in use: a full disk, say, or a lost connection."""

    def __init__(self, name: str, error: DBAPIError) -> None:
        self.cause = " ".join(str(error.orig).split())
        # PostgreSQL's classes 08 and 57 are a lost connection and a shutdown. A refused one has no code.
        code = getattr(error.orig, "sqlstate", "") if isinstance(error, OperationalError) else ""
        self.disconnected = error.connection_invalidated or code is None or code.startswith(("08", "57"))
        super().__init__(
            f"{name} failed: {self.cause}. What was stored is safe. "
            "Free some disk space or restore the connection, then run the same command again."
        )


class Store:
    def __init__(self, backend: Backend, pinned: Connection | None = None) -> None:
        self.backend = backend
        self.name = backend.name
        self._pinned = pinned

    @classmethod
    def open(cls, location: str | Path, create: bool = False) -> Self:
        """Open a database, migrating an older one. With `create`, also prove that it can be written."""
        store = cls(backend_for(location, create))
        try:
            store._bring_up_to_date(create)
        except StoreError as error:
            store.close()
            raise InputError(
                f"Cannot {'write to' if create else 'read'} {store.name}: {error.cause}. "
                "Check the path and its permissions, or name another database with --db."
            ) from None
        except InputError:
            store.close()
            raise
        return store

    def _bring_up_to_date(self, for_writing: bool) -> None:
        with self.reading() as connection:
            stale = schema.revision(connection, self.name) != schema.HEAD
        if not stale and not for_writing:
            return
        with self.writing() as connection:
            self.backend.lock_schema(connection)
            found = schema.revision(connection, self.name)
            if found is None:
                schema.create(connection)
            elif found != schema.HEAD:
                schema.upgrade(connection)
            connection.execute(update(EXPERIMENTS).where(false()).values(version=""))
        with self._explained():
            self.backend.prepare_for_writing()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.backend.engine.dispose()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise  # a clash between writers, which the writer deals with
        except DBAPIError as error:
            raise StoreError(self.name, error) from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        if self._pinned is not None:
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

    @contextmanager
    def snapshot(self) -> Iterator["Store"]:
        """Give a view in which every read sees the same moment, even while a run goes on."""
        with self.reading() as connection:
            yield Store(self.backend, connection)

    def tuples(self, query: Executable) -> Iterator[tuple[Any, ...]]:
        """Stream a query's rows."""
        with self.reading() as connection:
            yield from map(tuple, connection.execute(query, execution_options={"yield_per": 500}))

    def records(self, query: Executable) -> Iterator[Record]:
        with self.reading() as connection:
            result = connection.execute(query, execution_options={"yield_per": 500})
            columns = list(result.keys())
            yield from (dict(zip(columns, row, strict=True)) for row in result)

    def rows(self, row_class: type[R], query: Executable) -> Iterator[R]:
        return (row_class.model_construct(**record) for record in self.records(query))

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
