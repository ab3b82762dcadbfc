"""procrastinate's connection, made to wait for a server that is restarting.

Left to itself, a worker's heartbeat ends at its first failure. Others would then take its sessions, and pay
again for the calls that it has in flight.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any, LiteralString, TypeVar

from procrastinate import PsycopgConnector, sql
from procrastinate.connector import Notify
from procrastinate.exceptions import ConnectorException
from sqlalchemy import literal, select

from squidtui_db.faults import StoreError, StoreFault, fault_of
from squidtui_db.reconnection import RECONNECT_PAUSE
from squidtui_db.store import Record, Store

T = TypeVar("T")
_POOL_SECONDS = 2.0
"""The pool's own waits double without end, so it gives up early and is asked again."""
_TAKEN = "SELECT * FROM procrastinate_jobs WHERE status = 'doing' AND worker_id = %(worker_id)s"


class WaitingConnector(PsycopgConnector):
    def __init__(self, store: Store, conninfo: str) -> None:
        super().__init__(
            conninfo=conninfo, min_size=1, max_size=4, timeout=_POOL_SECONDS, reconnect_timeout=_POOL_SECONDS
        )
        self.store = store
        self._asking = asyncio.Lock()
        self._fetched: set[tuple[int, int]] = set()

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        await self._waiting(partial(super().execute_query_async, query, **arguments))

    async def execute_query_all_async(self, query: LiteralString, **arguments: Any) -> list[Record]:
        rows: list[Record] = await self._waiting(partial(super().execute_query_all_async, query, **arguments))
        return rows

    async def execute_query_one_async(self, query: LiteralString, **arguments: Any) -> Record:
        ask: Callable[[], Awaitable[Record]] = partial(super().execute_query_one_async, query, **arguments)
        if query != sql.queries["fetch_job"]:
            return await self._waiting(ask)

        async def ask_again() -> Record:
            """The server may have given this worker a job just as the connection broke."""
            taken = await self.execute_query_all_async(_TAKEN, worker_id=arguments["worker_id"])
            unheard = [job for job in taken if (job["id"], job["attempts"]) not in self._fetched]
            return unheard[0] if unheard else await ask()

        job = await self._waiting(ask, ask_again)
        self._fetched.add((job["id"], job["attempts"]))
        return job

    async def listen_notify(self, on_notification: Notify, channels: Iterable[str]) -> None:
        await self._waiting(partial(super().listen_notify, on_notification, list(channels)))

    async def _waiting(
        self, work: Callable[[], Awaitable[T]], again: Callable[[], Awaitable[T]] | None = None
    ) -> T:
        while True:
            try:
                return await work()
            except ConnectorException as error:
                if fault_of(error.__cause__) is not StoreFault.DISCONNECTED or not await self._await_server():
                    raise
            work = again or work
            await asyncio.sleep(RECONNECT_PAUSE)

    async def _await_server(self) -> bool:
        """Say whether it answers in time. It does so at once if the pool was only busy."""
        async with self._asking:
            while True:
                try:
                    await asyncio.to_thread(self.store.scalar, select(literal(1)))
                except StoreError as error:
                    if not error.disconnected or not self.store.reconnection.keep_waiting():
                        return False
                    await asyncio.sleep(RECONNECT_PAUSE)
                else:
                    return True
