"""Reading a database of an older format through a temporary copy, so that the original stays as it is."""

import atexit
import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp

from sqlalchemy import MetaData, insert, select

from squidtui_db import schema
from squidtui_db.backends import Backend, SQLite

_ROWS_A_STATEMENT = 500
_copies: dict[object, Path] = {}
"""By the original's state, since one analysis opens a database many times."""
_copying = threading.Lock()


class UpgradedCopy(SQLite):
    def __init__(self, original: Backend) -> None:
        self._original, self._state = original, original.state()
        with _copying:
            key = self._state or original.name
            if key not in _copies:
                _copies[key] = _copy(original)
        super().__init__(_copies[key], create=False)
        self.name, self.parted, self._access = original.name, original.parted, "mode=ro"

    @property
    def is_outdated(self) -> bool:
        return self._original.state() != self._state

    def is_locked(self, key: str) -> bool:
        return self._original.is_locked(key)

    def close(self) -> None:
        super().close()
        self._original.close()


def _copy(original: Backend) -> Path:
    folder = mkdtemp(prefix="squidtui-")
    atexit.register(rmtree, folder, ignore_errors=True)
    path = Path(folder) / "copy.db"
    with closing(SQLite(path, create=True)) as copy:
        if isinstance(original, SQLite):
            with original.driver() as connection, closing(sqlite3.connect(path)) as file:
                connection.backup(file)
                file.execute("PRAGMA journal_mode = DELETE")
        else:
            _copy_rows(original, copy)
        with copy.engine.begin() as writing:
            copy.begin(writing, write=True)
            schema.bring_up_to_date(writing, original.name)
    return path


def _copy_rows(original: Backend, copy: Backend) -> None:
    with original.engine.connect() as reading, copy.engine.begin() as writing:
        original.begin(reading, write=False)
        copy.begin(writing, write=True)
        if (found := schema.revision(reading, original.name)) is None:
            return
        schema.upgrade(writing, found)
        ours, theirs = MetaData(), MetaData()
        ours.reflect(writing)
        theirs.reflect(reading, only=list(ours.tables))
        for table in (table for table in ours.sorted_tables if table.name != "alembic_version"):
            rows = reading.execute(select(theirs.tables[table.name]).execution_options(stream_results=True))
            for some in rows.mappings().partitions(_ROWS_A_STATEMENT):
                writing.execute(insert(table), list(map(dict, some)))
