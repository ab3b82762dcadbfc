"""What a database's error means, by SQLite's and PostgreSQL's codes, and what to do about it."""

import errno
import os
import sqlite3
from contextlib import ExitStack
from enum import Enum
from pathlib import Path
from shlex import quote

from squidtui_engine.errors import UnfinishedError

_AGAIN = "then run the same command again."
_NETWORK = (
    "SQLite's locks fail on network file systems, such as NFS and Lustre. Name a file on a local disk with "
    "--db, or use PostgreSQL."
)
_SPARE_FILES = 8


class StoreFault(Enum):
    FULL = f"The disk is full. What was stored is safe. Free some disk space, {_AGAIN}"
    NOT_WRITTEN = (
        "The disk refused a write: it is full, over a quota or `ulimit -f`, or failing. "
        f"Free some disk space or check the disk, {_AGAIN}"
    )
    DISK = "The disk could not be used. Check it, or copy the database and its -wal file to a local one."
    CORRUPT = (
        "The file is corrupt or cut short. Restore a copy, with its -wal file if it has one. "
        "Or save what is left: `sqlite3 {file} .dump | sed '$s/^ROLLBACK/COMMIT/' | sqlite3 recovered.db`, "
        "then `squidtui verify --db recovered.db`."
    )
    SERVER_CORRUPT = "The server's data is corrupt. Check its disk and its log, and restore a backup."
    NO_DATABASE = (
        "It is not an SQLite database, or its start was overwritten. "
        "Name another with --db, or restore a copy."
    )
    LOCKED = (
        f"Another program has it locked. What was stored is safe. Close that program, {_AGAIN} "
        f"If there is none: {_NETWORK}"
    )
    NO_LOCKS = f"It could not be locked. {_NETWORK}"
    READ_ONLY = (
        "It is read-only for this user, and this command writes. "
        "Allow writing, or work on a copy: `squidtui merge {file} --db copy.db`."
    )
    FORBIDDEN = "This user lacks a privilege on it. Have its owner grant that, or name another user in --db."
    OPEN_FILES = (
        "The limit on open files is too low. What was stored is safe. "
        f"Raise it, as with `ulimit -n 4096`, or lower the concurrency, {_AGAIN}"
    )
    SERVER_LIMIT = (
        "The server is out of memory, connections or open files (its `ulimit -n`). "
        f"What was stored is safe. Raise its limit or use fewer workers, {_AGAIN}"
    )
    DISCONNECTED = f"There is no connection. Check that the server is up and that --db is right, {_AGAIN}"
    NOT_OPENED = "Check the path and its permissions, or name another database with --db."
    UNKNOWN = "Check it with `squidtui verify`, and restore a copy if that fails too."


_SQLITE = {
    sqlite3.SQLITE_FULL: StoreFault.FULL,
    sqlite3.SQLITE_IOERR_WRITE: StoreFault.NOT_WRITTEN,
    sqlite3.SQLITE_IOERR_FSYNC: StoreFault.NOT_WRITTEN,
    sqlite3.SQLITE_IOERR_TRUNCATE: StoreFault.NOT_WRITTEN,
    sqlite3.SQLITE_IOERR_SHMSIZE: StoreFault.NOT_WRITTEN,
    sqlite3.SQLITE_IOERR_LOCK: StoreFault.NO_LOCKS,
    sqlite3.SQLITE_IOERR_RDLOCK: StoreFault.NO_LOCKS,
    sqlite3.SQLITE_IOERR_UNLOCK: StoreFault.NO_LOCKS,
    sqlite3.SQLITE_IOERR_CHECKRESERVEDLOCK: StoreFault.NO_LOCKS,
    sqlite3.SQLITE_IOERR_SHMOPEN: StoreFault.NO_LOCKS,
    sqlite3.SQLITE_IOERR_SHMLOCK: StoreFault.NO_LOCKS,
    sqlite3.SQLITE_IOERR_SHMMAP: StoreFault.NO_LOCKS,
    sqlite3.SQLITE_PROTOCOL: StoreFault.NO_LOCKS,
    sqlite3.SQLITE_IOERR: StoreFault.DISK,
    sqlite3.SQLITE_CORRUPT: StoreFault.CORRUPT,
    sqlite3.SQLITE_NOTADB: StoreFault.NO_DATABASE,
    sqlite3.SQLITE_BUSY: StoreFault.LOCKED,
    sqlite3.SQLITE_LOCKED: StoreFault.LOCKED,
    sqlite3.SQLITE_READONLY: StoreFault.READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: StoreFault.NOT_OPENED,
    sqlite3.SQLITE_PERM: StoreFault.NOT_OPENED,
}
_POSTGRES = {  # by the start of the code; the first that fits counts
    "53100": StoreFault.FULL,
    "53": StoreFault.SERVER_LIMIT,
    "58030": StoreFault.SERVER_CORRUPT,
    "58P01": StoreFault.SERVER_CORRUPT,
    "XX001": StoreFault.SERVER_CORRUPT,
    "XX002": StoreFault.SERVER_CORRUPT,
    "55P03": StoreFault.LOCKED,
    "40P01": StoreFault.LOCKED,
    "25006": StoreFault.READ_ONLY,
    "42501": StoreFault.FORBIDDEN,
    "08": StoreFault.DISCONNECTED,
    "57P": StoreFault.DISCONNECTED,
}
_SYSTEM = {
    errno.ENOSPC: StoreFault.FULL,
    errno.EDQUOT: StoreFault.NOT_WRITTEN,
    errno.EFBIG: StoreFault.NOT_WRITTEN,
    errno.ENOLCK: StoreFault.NO_LOCKS,
    errno.ENOSYS: StoreFault.NO_LOCKS,
    errno.EOPNOTSUPP: StoreFault.NO_LOCKS,
    errno.EROFS: StoreFault.READ_ONLY,
    errno.EMFILE: StoreFault.OPEN_FILES,
    errno.ENFILE: StoreFault.OPEN_FILES,
}


class StoreError(UnfinishedError):
    """The database failed: a full disk, say, or a lost connection."""

    def __init__(self, name: str, cause: object, fault: StoreFault) -> None:
        self.fault = fault
        self.disconnected = fault is StoreFault.DISCONNECTED
        if (
            fault in (StoreFault.NOT_OPENED, StoreFault.DISK, StoreFault.NO_LOCKS, StoreFault.DISCONNECTED)
            and _out_of_files()
        ):
            fault = StoreFault.OPEN_FILES
        advice = fault.value.format(file=quote(name))
        self.explanation = f"{' '.join(str(cause).split()).rstrip('.')}. {advice}"
        super().__init__(f"{name} failed: {self.explanation}")


def fault_of(error: BaseException | None) -> StoreFault:
    """Take an error of either driver, or of the system."""
    if isinstance(error, OSError):
        return _SYSTEM.get(error.errno or 0, StoreFault.NOT_OPENED)
    if isinstance(error, sqlite3.Error):
        if (number := getattr(error, "sqlite_errorcode", None)) is None:  # the driver's own: text not UTF-8
            return StoreFault.CORRUPT if isinstance(error, sqlite3.OperationalError) else StoreFault.UNKNOWN
        return _SQLITE.get(number) or _SQLITE.get(number & 0xFF, StoreFault.UNKNOWN)
    from psycopg import OperationalError

    if code := getattr(error, "sqlstate", None):
        return next(
            (fault for start, fault in _POSTGRES.items() if code.startswith(start)), StoreFault.UNKNOWN
        )
    return StoreFault.DISCONNECTED if isinstance(error, OperationalError) else StoreFault.UNKNOWN


def _out_of_files() -> bool:
    """Neither driver has a code for this. The failed attempt gave a few files back, so ask for several."""
    try:
        with ExitStack() as files:
            for _ in range(_SPARE_FILES):
                files.enter_context(Path(os.devnull).open("rb"))
    except OSError as error:
        return fault_of(error) is StoreFault.OPEN_FILES
    return False
