"""SQLite's write-ahead log, and the mark that shows when a file was parted from it.

The mark is set, the log is copied into the main file, and the mark is cleared, which reaches only the log.
So the main file alone is marked for just as long as the log holds more. Any program that copies the log
back, as the last one to close does, clears the mark with it.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

KEPT_BYTES = 28_000_000
"""The log is reused, and cut back to this."""
GROWTH_BYTES = 4_000_000
"""Replies wait while the log is copied back, so that is done only when it has grown by this much more."""
_MARK = 1


def log_of(path: Path) -> Path:
    return Path(f"{path}-wal")


def log_size(path: Path) -> int:
    try:
        return log_of(path).stat().st_size
    except FileNotFoundError:
        return 0


def is_parted(path: Path) -> bool:
    """Say whether the file's latest changes were in a log that is not beside it."""
    if log_size(path):
        return False
    # A file that cannot be read is explained when it is opened.
    with suppress(sqlite3.Error), _file_alone(path) as file:
        return _is_marked(file) and not log_size(path)  # a run may just have begun
    return False


def ends_within_a_page(path: Path) -> bool:
    """Say whether the file lacks part of its last page, with no log beside it that could make it whole."""
    with suppress(sqlite3.Error), _file_alone(path) as file:
        file.execute("PRAGMA schema_version")  # fails if it is no database
        ((page,),) = file.execute("PRAGMA page_size")
        return bool(path.stat().st_size % page) and not (log_size(path) or Path(f"{path}-journal").exists())
    return False


def _file_alone(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True))


def copy_back(connection: sqlite3.Connection) -> None:
    connection.execute(f"PRAGMA user_version = {_MARK}")
    try:
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
    finally:
        clear_mark(connection)


def clear_mark(connection: sqlite3.Connection) -> None:
    if _is_marked(connection):
        connection.execute("PRAGMA user_version = 0")


def _is_marked(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("PRAGMA user_version").fetchall() == [(_MARK,)])
