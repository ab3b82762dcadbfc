"""Inserting many rows with one statement.

The driver lets other threads run several times for each statement or row that it is handed, and in a busy run
it then waits for its turn again. SQLAlchemy would hand it the rows one by one.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

from sqlalchemy import Connection, Dialect, Table

from squidtui_db.store import Record

_MOST_ROWS = 16
"""So that there are few different statements to prepare, and none has more values than a database takes."""


def insert_rows(connection: Connection, table: Table, rows: Sequence[Record], on_conflict: str = "") -> None:
    """`on_conflict` is a clause of SQL that both databases understand."""
    columns, defaults = _converters(connection.dialect, table), _defaults(table)
    for start in range(0, len(rows), _MOST_ROWS):
        part = [defaults | row for row in rows[start : start + _MOST_ROWS]]
        values = [convert(row[name]) if convert else row[name] for row in part for name, convert in columns]
        statement = _statement(connection.dialect, table, len(part), on_conflict)
        connection.exec_driver_sql(statement, tuple(values))


@cache
def _defaults(table: Table) -> Record:
    return {str(each.name): getattr(each.default, "arg", None) for each in table.c}


@lru_cache(maxsize=32)
def _converters(dialect: Dialect, table: Table) -> list[tuple[str, Callable[[Any], Any] | None]]:
    """List each column with what makes its value fit for the driver, as for JSON."""
    return [(str(each.name), each.type.dialect_impl(dialect).bind_processor(dialect)) for each in table.c]


@lru_cache(maxsize=256)
def _statement(dialect: Dialect, table: Table, rows: int, on_conflict: str) -> str:
    names = ", ".join(f'"{each.name}"' for each in table.c)
    row = ", ".join(["?" if dialect.paramstyle == "qmark" else "%s"] * len(table.c))
    return f'INSERT INTO "{table.name}" ({names}) VALUES {", ".join([f"({row})"] * rows)} {on_conflict}'
