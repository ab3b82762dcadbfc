"""Inserting many rows with one statement.

The driver lets other threads run several times for each statement or row that it is handed, and in a busy run
it then waits for its turn again. SQLAlchemy would hand it the rows one by one.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Dialect, Table

from squidtui_db.store import Record

_MOST_ROWS = 16
"""So that there are few different statements to prepare, and none has more values than a database takes."""


def insert_rows(connection: Connection, table: Table, rows: Sequence[Record], on_conflict: str = "") -> None:
    """`on_conflict` is a clause of SQL that both databases understand."""
    columns = _columns(connection.dialect, table)
    for start in range(0, len(rows), _MOST_ROWS):
        part = rows[start : start + _MOST_ROWS]
        values = []
        for row in part:
            for name, default, convert in columns:
                value = row.get(name, default)
                values.append(convert(value) if convert else value)
        statement = _statement(connection.dialect, table, len(part), on_conflict)
        connection.exec_driver_sql(statement, tuple(values))


@lru_cache(maxsize=32)
def _columns(dialect: Dialect, table: Table) -> list[tuple[str, Any, Callable[[Any], Any] | None]]:
    """List each column's name, its default, and what makes its value fit for the driver, as for JSON."""
    return [
        (
            str(each.name),
            getattr(each.default, "arg", None),
            each.type.dialect_impl(dialect).bind_processor(dialect),
        )
        for each in table.c
    ]


@lru_cache(maxsize=256)
def _statement(dialect: Dialect, table: Table, rows: int, on_conflict: str) -> str:
    names = ", ".join(f'"{each.name}"' for each in table.c)
    row = ", ".join(["?" if dialect.paramstyle == "qmark" else "%s"] * len(table.c))
    return f'INSERT INTO "{table.name}" ({names}) VALUES {", ".join([f"({row})"] * rows)} {on_conflict}'
