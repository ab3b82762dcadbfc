"""What differs between SQLite and PostgreSQL."""

import hashlib
import json
import os
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from sqlalchemy import (
    Connection,
    Dialect,
    Engine,
    NullPool,
    QueuePool,
    create_engine,
    event,
    func,
    make_url,
    select,
    text,
)
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.util import LRUCache

from squidtui_db import wal
from squidtui_db.faults import StoreError, StoreFault, fault_of
from squidtui_engine.errors import InputError

_BUSY_SECONDS = 60


class NoDatabaseError(InputError):
    """There is nothing to read yet."""


class Backend:
    name: str
    """For messages, so without any password."""
    engine: Engine
    parted: Path | None = None
    """The file, if it was parted from a log that held its latest changes."""

    def prepare(self, for_writing: bool) -> None:
        """Get ready for the first transaction."""

    def state(self) -> object:
        """Return a value that changes when the data do, or None if there is no cheap one."""
        return None

    @property
    def is_outdated(self) -> bool:
        """Whether it is a copy whose original has changed."""
        return False

    def begin(self, connection: Connection, write: bool) -> None:
        """Start a transaction. One that only reads sees a single moment throughout."""

    def lock_schema(self, connection: Connection) -> None:
        """Keep other processes from migrating until this transaction ends."""

    def prepare_for_writing(self) -> None:
        """Get ready for a run, once the tables are up to date."""

    def after_writing(self) -> None:
        """Tidy up after a transaction. That is stored, so this never fails."""

    def check_whole(self, connection: Connection) -> None:
        """Fail if any part is corrupt, even one that no query reads."""

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def try_lock(self, key: str) -> Iterator[bool]:
        """Take a lock if it is free. It ends with the process, however that ends."""
        yield False

    def is_locked(self, key: str) -> bool:
        """Say whether that lock is taken. Asking never makes `try_lock` fail."""
        return False


def is_postgres(location: str) -> bool:
    return location.startswith(("postgresql", "postgres:")) and "://" in location


def is_absent(location: str | Path) -> bool:
    """Say whether this names an SQLite file that does not exist yet."""
    path = str(location).removeprefix("sqlite:///")
    try:
        return "://" not in path and not Path(path).expanduser().exists()
    except OSError:  # opening it says why
        return False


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


def _from_json(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        raise sqlite3.OperationalError("a stored value is garbled") from None


@cache
def _sqlite_dialect() -> Dialect:
    """A file is opened anew for each look at it. With one dialect for all, a query is compiled only once."""
    engine = create_engine("sqlite://", json_deserializer=_from_json, poolclass=NullPool)
    engine.connect().close()  # from which it learns SQLite's version
    return engine.dialect


_COMPILED: LRUCache[Any, Any] = LRUCache(1000)


class SQLite(Backend):
    def __init__(self, path: Path, create: bool) -> None:
        self.name = str(path)
        self._path = path.resolve()
        self._locks = self._path.with_name(f".{self._path.name}.locks")
        if not create and is_absent(path):
            raise NoDatabaseError(
                f"There is no database at {path}. Run `squidtui batch GRID` first, or name one with --db."
            )
        if is_absent(path) and not path.parent.is_dir():
            raise InputError(
                f"Cannot create {path}: there is no folder {path.parent}. Make it, or change --db."
            )
        self._access = ""
        """The URI's options. There are none unless the file must stay as it is."""
        self._copy_back_at: int | None = None
        self._copies = ExitStack()
        self.engine = Engine(
            QueuePool(cast(Any, self._connect), max_overflow=-1, dialect=_sqlite_dialect()),
            _sqlite_dialect(),
            make_url("sqlite://"),
            hide_parameters=True,
            execution_options={"compiled_cache": _COMPILED},
        )

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self._path.as_uri()}?{self._access}",
            uri=True,
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")  # a stored reply outlives a power cut
        connection.execute("PRAGMA wal_autocheckpoint = 0")  # it would clear the mark
        connection.execute(f"PRAGMA journal_size_limit = {wal.KEPT_BYTES}")
        return connection

    @contextmanager
    def driver(self) -> Iterator[sqlite3.Connection]:
        with closing(self.engine.raw_connection()) as pooled:
            yield cast(sqlite3.Connection, pooled.driver_connection)

    def prepare(self, for_writing: bool) -> None:
        path, log = self._path, wal.log_of(self._path)
        if path.exists() and not path.is_dir():
            self._check_file(for_writing)
        self.parted = path if wal.is_parted(path) else None
        beside = (path.parent, path, log, Path(f"{path}-shm"))
        closed = [part for part in beside if not os.access(part, os.W_OK) and part.exists()]
        if closed and for_writing:
            raise StoreError(self.name, f"{closed[0]} cannot be changed", StoreFault.READ_ONLY)
        if not closed and not self.parted:
            if wal.log_size(path):  # its writer may have been killed with the mark set
                with self.driver() as connection:
                    wal.clear_mark(connection)
        elif not wal.log_size(path):
            self._access = "mode=ro&immutable=1"  # any other reader makes files beside the database
        elif beside[-1].exists():
            self._access = "mode=ro&readonly_shm=1"
        else:  # a log cannot be read without making its index
            self._path = self._temporary_path()
            shutil.copyfile(path, self._path)
            shutil.copyfile(log, wal.log_of(self._path))

    def _check_file(self, for_writing: bool) -> None:
        """SQLite would fill a last page with zeros, and take a single byte for an empty database."""
        if not self._path.is_file():
            raise InputError(f"{self.name} is a pipe or a device. Name a database file with --db.")
        size = self._path.stat().st_size
        if not size and not for_writing:
            raise NoDatabaseError(f"{self.name} is an empty file. Restore a copy, or name another with --db.")
        if size == 1:
            raise InputError(f"{self.name} is not a database. Name another file with --db.")
        if wal.ends_within_a_page(self._path):
            raise StoreError(
                self.name, "it ends in the middle of a page, so it was cut short", StoreFault.CORRUPT
            )

    def state(self) -> object:
        file = self._path.stat()
        log = wal.log_size(self._path) and wal.log_of(self._path).stat().st_mtime_ns
        return self._path, file.st_size, file.st_mtime_ns, log

    def _temporary_path(self) -> Path:
        return Path(self._copies.enter_context(TemporaryDirectory(prefix="squidtui-"))) / "copy.db"

    def begin(self, connection: Connection, write: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def lock_schema(self, connection: Connection) -> None:
        """A writing transaction already shuts out every other."""

    def prepare_for_writing(self) -> None:
        with self.driver() as connection:
            connection.execute("PRAGMA journal_mode = WAL").fetchall()  # readers never hold up a run
        self._copy_back()

    def after_writing(self) -> None:
        if self._copy_back_at and wal.log_size(self._path) > self._copy_back_at:
            with suppress(sqlite3.Error):  # it is tried again after the next transaction
                self._copy_back()

    def _copy_back(self) -> None:
        with self.driver() as connection:
            wal.copy_back(connection)
        self._copy_back_at = max(wal.log_size(self._path), wal.KEPT_BYTES) + wal.GROWTH_BYTES

    def check_whole(self, connection: Connection) -> None:
        if (found := connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()) != "ok":
            raise StoreError(self.name, found.splitlines()[-1], StoreFault.CORRUPT)

    def close(self) -> None:
        if self._copy_back_at:
            self._copy_back_at = None
            with suppress(sqlite3.Error), self.driver() as connection:
                wal.clear_mark(connection)
        self.engine.dispose()
        self._copies.close()

    @contextmanager
    def try_lock(self, key: str) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        lock = FileLock(self._lock_file(key, "lock"))
        try:
            with suppress(FileExistsError):
                self._locks.mkdir()
                with suppress(OSError):  # whoever may write beside the database may take a lock
                    shutil.copymode(self._locks.parent, self._locks)
            lock.acquire(blocking=False)
        except Timeout:
            yield False
            return
        except OSError as error:
            raise StoreError(self.name, error, fault_of(error)) from None
        try:
            # Whoever tried the lock to see if it is taken would hold it for a moment. So they read an empty
            # database instead, which the lock's holder shuts, after waiting for any such reader.
            with closing(
                sqlite3.connect(self._lock_file(key, "live"), _BUSY_SECONDS, check_same_thread=False)
            ) as sign:
                sign.execute("PRAGMA journal_mode = MEMORY")
                sign.execute("BEGIN EXCLUSIVE")
                yield True
        finally:
            lock.release()

    def is_locked(self, key: str) -> bool:
        try:
            with closing(
                sqlite3.connect(f"{self._lock_file(key, 'live').as_uri()}?mode=ro", 0, uri=True)
            ) as sign:
                sign.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return False

    def _lock_file(self, key: str, suffix: str) -> Path:
        """The files stay, since removing one could let two processes each lock a file of that name."""
        return self._locks / f"{_digest(key).hex()}.{suffix}"


class Postgres(Backend):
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
        self._locks: dict[str, Connection] = {}
        self._locks_in_doubt = False
        self._locking = threading.Lock()
        event.listen(self.engine, "handle_error", self._note_error)

    def _note_error(self, context: ExceptionContext) -> None:
        self._locks_in_doubt |= context.is_disconnect

    def begin(self, connection: Connection, write: bool) -> None:
        if self._locks_in_doubt:
            self._lock_again()
        if not write:
            connection.execution_options(isolation_level="REPEATABLE READ")

    def lock_schema(self, connection: Connection) -> None:
        connection.execute(select(func.pg_advisory_xact_lock(int.from_bytes(_digest("schema")))))

    @contextmanager
    def try_lock(self, key: str) -> Iterator[bool]:
        try:
            connection = self._take_lock(key)
        except DBAPIError as error:
            raise StoreError(self.name, error.orig, fault_of(error.orig)) from error
        if connection is None:
            yield False
            return
        with self._locking:
            self._locks[key] = connection
        try:
            yield True
        finally:
            with self._locking:
                _end(self._locks.pop(key))

    def is_locked(self, key: str) -> bool:
        query = text(
            "SELECT count(*) FROM pg_locks JOIN pg_database ON pg_database.oid = database "
            "WHERE datname = current_database() AND locktype = 'advisory' AND granted AND objsubid = 1 "
            "AND (classid::bigint << 32 | objid::bigint) = :key"
        )
        with self.engine.connect() as connection:
            return bool(connection.scalar(query, {"key": int.from_bytes(_digest(key))}))

    def _take_lock(self, key: str) -> Connection | None:
        with ExitStack() as stack:
            connection = stack.enter_context(self.engine.connect())
            connection.execution_options(isolation_level="AUTOCOMMIT")
            if not connection.scalar(select(func.pg_try_advisory_lock(int.from_bytes(_digest(key))))):
                return None
            stack.pop_all()
            return connection

    def _lock_again(self) -> None:
        """A restart of the server frees every lock."""
        with self._locking:
            for key, old in self._locks.items():
                if new := self._take_lock(key):
                    self._locks[key] = new
                    _end(old)
            self._locks_in_doubt = False


def _end(connection: Connection) -> None:
    with suppress(DBAPIError):  # closing frees its lock too, but a moment later
        connection.execute(select(func.pg_advisory_unlock_all()))
    connection.invalidate()
    connection.close()
