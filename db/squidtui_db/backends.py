"""What differs between SQLite and PostgreSQL."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection, Engine, QueuePool, create_engine, func, make_url, select
from sqlalchemy.exc import ArgumentError

from squidtui_engine.errors import InputError

_BUSY_SECONDS = 60


class Backend(Protocol):
    name: str
    """For messages, so without any password."""
    engine: Engine

    def begin(self, connection: Connection, write: bool) -> None:
        """Start a transaction. One that only reads sees a single moment throughout."""

    def lock_schema(self, connection: Connection) -> None:
        """Keep other processes from migrating until this transaction ends."""

    def prepare_for_writing(self) -> None: ...

    @contextmanager
    def try_lock(self, key: str) -> Iterator[bool]:
        """Take a lock if it is free. It ends with the process, however that ends."""
        yield False


def is_postgres(location: str) -> bool:
    return location.startswith(("postgresql", "postgres:")) and "://" in location


def is_absent(location: str | Path) -> bool:
    """Say whether this names an SQLite file that does not exist yet."""
    path = str(location).removeprefix("sqlite:///")
    return "://" not in path and not Path(path).expanduser().exists()


def backend_for(location: str | Path, create: bool) -> Backend:
    location = str(location)
    if is_postgres(location):
        return Postgres(location)
    path = location.removeprefix("sqlite:///")
    if "://" in path or path in ("", ":memory:"):
        raise InputError("--db takes the path of an SQLite file, or a postgresql:// URL.")
    return SQLite(Path(path).expanduser(), create)


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()[:6]


class SQLite:
    def __init__(self, path: Path, create: bool) -> None:
        self.name = str(path)
        self._path = path.resolve()
        if not create and not path.exists():
            raise InputError(
                f"There is no database at {path}. Run `squidtui batch GRID` first, or name one with --db."
            )
        if not path.parent.is_dir():
            raise InputError(
                f"Cannot create {path}: there is no folder {path.parent}. Make it, or change --db."
            )
        self.engine = create_engine(
            "sqlite://", creator=self._connect, poolclass=QueuePool, max_overflow=-1, hide_parameters=True
        )

    def _connect(self) -> sqlite3.Connection:
        # Readers of a write-ahead log make files beside the database, which a read-only archive forbids.
        archived = not os.access(self._path.parent, os.W_OK) and not Path(f"{self._path}-wal").exists()
        connection = sqlite3.connect(
            f"{self._path.as_uri()}?immutable={int(archived)}",
            uri=True,
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")  # a stored reply outlives a power cut
        # Replies wait while the log is copied back, so do that every 32 MB and not every 4.
        connection.execute("PRAGMA wal_autocheckpoint = 8000")
        return connection

    def begin(self, connection: Connection, write: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def lock_schema(self, connection: Connection) -> None:
        """A writing transaction already shuts out every other."""

    def prepare_for_writing(self) -> None:
        with self.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")  # readers never hold up a run

    @contextmanager
    def try_lock(self, key: str) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        lock = FileLock(self._path.with_name(f".{self._path.name}.{_digest(key).hex()}.lock"))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            yield False
            return
        try:
            yield True
        finally:
            lock.release()


class Postgres:
    def __init__(self, location: str) -> None:
        try:
            url = make_url(location).set(drivername="postgresql")
        except (ArgumentError, ValueError):
            raise InputError("--db is not a valid URL. Write postgresql://USER@HOST:PORT/DATABASE.") from None
        self.name = url.set(query={}).render_as_string(hide_password=True)
        self.conninfo = url.render_as_string(hide_password=False)
        try:
            self.engine = create_engine(
                url.set(drivername="postgresql+psycopg"),
                pool_pre_ping=True,
                hide_parameters=True,
                connect_args={"connect_timeout": 10},
            )
        except ImportError:
            raise InputError(
                'PostgreSQL needs the cluster extra. In a clone of squidtui, run: pip install ".[cluster]"'
            ) from None

    def begin(self, connection: Connection, write: bool) -> None:
        if not write:
            connection.execution_options(isolation_level="REPEATABLE READ")

    def lock_schema(self, connection: Connection) -> None:
        connection.execute(select(func.pg_advisory_xact_lock(int.from_bytes(_digest("schema")))))

    def prepare_for_writing(self) -> None:
        """The server needs nothing."""

    @contextmanager
    def try_lock(self, key: str) -> Iterator[bool]:
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            try:
                yield bool(connection.scalar(select(func.pg_try_advisory_lock(int.from_bytes(_digest(key))))))
            finally:
                connection.invalidate()  # closing frees the lock; returning to the pool would keep it
