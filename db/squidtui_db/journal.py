"""Writing as a run goes: off the event loop, and in groups, so that one disk sync serves many replies."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Self, TypeVar

from sqlalchemy import Connection, Table, select
from sqlalchemy.exc import IntegrityError

from squidtui_db.accounts import Account
from squidtui_db.faults import StoreError
from squidtui_db.inserts import insert_rows
from squidtui_db.reconnection import RECONNECT_PAUSE
from squidtui_db.records import text_hash
from squidtui_db.store import Record, Store
from squidtui_db.tables import SESSIONS, TEXTS

T = TypeVar("T")
_USUAL_GROUP = 6
_COLUMNS = SESSIONS.c.keys()
_PROGRESS = ", ".join(f"{name} = excluded.{name}" for name in _COLUMNS[_COLUMNS.index("status") :])
_ON_CONFLICT = {TEXTS: "ON CONFLICT DO NOTHING", SESSIONS: f"ON CONFLICT (id) DO UPDATE SET {_PROGRESS}"}
"""A text is stored once and a session's row is brought up to date. Any other repeated row is a clash."""


class SupersededError(Exception):
    """Another process has stored this session's next answer, so this one must let the session go."""


@dataclass(eq=False)
class SessionWriter:
    """Whoever writes one session. Once an entry of theirs clashes, no later one may land."""

    simulated: bool = False
    superseded: bool = False


@dataclass(frozen=True)
class Entry:
    """Rows that are stored together or not at all."""

    rows: Mapping[Table, Record]
    texts: Sequence[str] = ()
    writer: SessionWriter = field(default_factory=SessionWriter)


class Journal:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._thread = ThreadPoolExecutor(1, "journal")
        self._waiting: list[tuple[Entry, asyncio.Future[None]]] = []
        self._charges: defaultdict[Account, float] = defaultdict(float)
        self._flusher: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.flush()
        self._thread.shutdown()

    async def flush(self) -> None:
        self._start_flushing()
        if self._flusher:
            await asyncio.shield(self._flusher)

    async def write(self, entry: Entry) -> None:
        """Return once the entry is on disk. Cancelling the caller does not cancel the write."""
        stored = asyncio.get_running_loop().create_future()
        self._waiting.append((entry, stored))
        self._start_flushing()
        await stored

    def charge(self, account: Account, dollars: float) -> None:
        """Change an account's committed sum, no later than the next entry is stored."""
        self._charges[account] += dollars

    async def reserve(self, account: Account, dollars: float, cap: float) -> tuple[bool, float]:
        """Commit `dollars` if the cap has room, even among many processes. Also give the room left."""
        charges = self._take_charges()

        def attempt() -> tuple[bool, float]:
            with self.store.writing() as connection:
                _charge(connection, charges)
                room = cap - account.charge(connection, 0)  # this locks the row
                return (False, room) if dollars > room else (True, cap - account.charge(connection, dollars))

        return await self.call(attempt)

    async def call(self, work: Callable[[], T]) -> T:
        """Run other work on the store, after the writes that are under way."""
        return await self._call(work, work)

    async def _call(self, work: Callable[[], T], again: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._reconnecting, work, again)

    def _reconnecting(self, work: Callable[[], T], again: Callable[[], T]) -> T:
        while True:
            try:
                return work()
            except StoreError as error:
                if not error.disconnected or not self.store.reconnection.keep_waiting():
                    raise
            work = again
            time.sleep(RECONNECT_PAUSE)

    def _take_charges(self) -> dict[Account, float]:
        charges = dict(self._charges)
        self._charges.clear()
        return charges

    def _start_flushing(self) -> None:
        if self._flusher is None or self._flusher.done():
            self._flusher = asyncio.create_task(self._flush())

    def _group_size(self) -> int:
        """A burst of replies goes in parts, so that its first slots make calls while the rest is written.

        Simulated players make no calls, and are quickest with the fewest transactions.
        """
        if all(entry.writer.simulated for entry, _ in self._waiting):
            return len(self._waiting)
        return max(_USUAL_GROUP, len(self._waiting) // 4)

    async def _flush(self) -> None:
        while self._waiting or self._charges:
            size = self._group_size()
            group, self._waiting = self._waiting[:size], self._waiting[size:]
            failure: Exception | None = None
            work = [entry for entry, _ in group], self._take_charges()
            try:
                await self._call(partial(self._write_group, *work), partial(self._write_rest, *work))
            except Exception as error:  # handed to every caller that waits on this group
                failure = error
            for entry, stored in group:
                if stored.done():
                    continue
                if outcome := failure or (SupersededError() if entry.writer.superseded else None):
                    stored.set_exception(outcome)
                else:
                    stored.set_result(None)

    def _write_group(self, entries: list[Entry], charges: dict[Account, float]) -> None:
        entries = [entry for entry in entries if not entry.writer.superseded]
        try:
            with self.store.writing() as connection:
                _insert(connection, entries)
                _charge(connection, charges)
        except IntegrityError:
            if not entries:
                raise
            if len(entries) == 1:
                entries.pop().writer.superseded = True
            self._write_group([], charges)
            for entry in entries:
                self._write_group([entry], {})

    def _write_rest(self, entries: list[Entry], charges: dict[Account, float]) -> None:
        """The connection may have broken after the server stored the group, and before it said so."""
        with self.store.reading() as connection:
            rest = [entry for entry in entries if not _is_stored(connection, entry)]
        self._write_group(rest, charges if len(rest) == len(entries) else {})


def _is_stored(connection: Connection, entry: Entry) -> bool:
    """A call's texts include the time of its answer, so another writer's call is never taken for it."""
    queries = [
        select(table).filter_by(**{key: value for key, value in row.items() if isinstance(value, str | int)})
        for table, row in entry.rows.items()
        if table is not SESSIONS
    ]
    return bool(queries) and all(connection.execute(query).first() for query in queries)


def _charge(connection: Connection, charges: Mapping[Account, float]) -> None:
    for account in sorted(charges, key=str):
        account.charge(connection, charges[account])


def _insert(connection: Connection, entries: Sequence[Entry]) -> None:
    rows: defaultdict[Table, list[Record]] = defaultdict(list)
    # Sorted, so that two processes take PostgreSQL's row locks in the same order.
    texts = sorted({text for entry in entries for text in entry.texts})
    rows[TEXTS] = [{"hash": text_hash(text), "text": text} for text in texts]
    for entry in entries:
        for table, record in entry.rows.items():
            rows[table].append(record)
    rows[SESSIONS] = [record for _, record in sorted({row["id"]: row for row in rows[SESSIONS]}.items())]
    for table in [TEXTS, SESSIONS, *(rows.keys() - {TEXTS, SESSIONS})]:  # other rows refer to these two
        insert_rows(connection, table, rows[table], _ON_CONFLICT.get(table, ""))
