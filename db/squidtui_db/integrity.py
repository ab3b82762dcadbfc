"""Finding texts that were edited and rows that were deleted."""

from collections.abc import Iterable, Iterator

from sqlalchemy import Table, select

from squidtui_db.records import text_hash
from squidtui_db.store import Store
from squidtui_db.tables import CALLS, TEXTS, TURNS, TextRow


def damage(store: Store, other_tables: Iterable[Table]) -> Iterator[str]:
    for row in store.rows(TextRow, select(TEXTS)):
        if text_hash(row.text) != row.hash:
            yield f"text {row.hash}: it was edited, and no longer matches its hash"
    for table in (CALLS, TURNS, *other_tables):
        for key in sorted(table.foreign_keys, key=lambda key: key.parent.name):
            lost = select(key.parent).where(key.parent.not_in(select(key.column))).distinct()
            yield from (f"{key.parent} refers to {value}, which is gone" for (value,) in store.tuples(lost))
