"""The app's database: opened when first wanted, and never used on the event loop."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from squidtui_db.journal import Journal
    from squidtui_db.store import Store

T = TypeVar("T")


def _exists(path: str) -> bool:
    return Path(path).expanduser().exists()


class Database:
    def __init__(self, location: str) -> None:
        self.location = location
        self._store: Store | None = None
        self._journal: Journal | None = None
        self._opening = asyncio.Lock()
        self._awaited: set[asyncio.Task[Any]] = set()
        self._closing = AsyncExitStack()

    @property
    def name(self) -> str:
        """For the screen. A URL may hold a password."""
        return "PostgreSQL" if "://" in self.location and not self._path else Path(self._path or "").name

    @property
    def _path(self) -> str | None:
        path = self.location.removeprefix("sqlite:///")
        return None if "://" in path else path

    async def read(self, query: Callable[["Store"], T]) -> T | None:
        """Run a query in a thread. Gives None while there is no database, since looking creates none."""
        async with self._opening:
            if self._store is None or self._store.backend.is_outdated:
                if self._path and not await asyncio.to_thread(_exists, self._path):
                    return None
                self._store = await self._open(create=False)
        return await asyncio.to_thread(query, self._store)

    async def journal(self) -> "Journal":
        async with self._opening:
            if self._journal is None:
                self._store = await self._open(create=True)
                from squidtui_db.journal import Journal

                self._journal = await self._closing.enter_async_context(Journal(self._store))
        return self._journal

    async def _open(self, create: bool) -> "Store":
        def connect() -> "Store":
            from squidtui_db.store import Store

            return Store.open(self.location, create)

        return self._closing.enter_context(await asyncio.to_thread(connect))

    def outlive(self, work: asyncio.Task[Any]) -> None:
        """Stay open for this work, however the app ends."""
        self._awaited.add(work)
        work.add_done_callback(self._awaited.discard)

    async def close(self) -> None:
        """Finish the writes that are under way."""
        await asyncio.gather(*self._awaited, return_exceptions=True)
        await self._closing.aclose()
