"""Keeping within a provider's limits: those that its 429s reveal, and those that the user states."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from squidtui.runner.stop import Stop

# Each 429 takes one place away and each success gives a tenth back. A storm of 429s closes the window within
# one round, and a stray one costs little.
_RECOVERY = 0.1


class ConcurrencyLimit:
    """How many requests may be on the wire. It starts fully open."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._size = float(most)
        self._places = asyncio.Semaphore(most)
        self._withheld = 0

    @property
    def size(self) -> int:
        return round(self._size)

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        await self._places.acquire()
        try:
            yield
        finally:
            self._withheld += 1
            while self._most - self._withheld < self.size:
                self._withheld -= 1
                self._places.release()

    def narrow(self) -> None:
        self._size = max(self._size - 1, 1)

    def widen(self) -> None:
        self._size = min(self._size + _RECOVERY, self._most)


class RateLimit:
    """Spreads an allowance evenly over the minute, since providers also enforce it by the second."""

    def __init__(self, per_minute: float | None, stop: Stop) -> None:
        self._seconds_each = 60 / per_minute if per_minute else 0.0
        self._stop = stop
        self._free_at = 0.0
        self._queue = asyncio.Lock()

    async def take(self, amount: float) -> None:
        if not self._seconds_each:
            return
        async with self._queue:
            while (wait := self._free_at - time.monotonic()) > 0:
                await self._stop.sleep(wait)
            self._free_at = time.monotonic() + amount * self._seconds_each

    def correct(self, amount: float) -> None:
        """Take more, or give some back, once the true amount is known."""
        self._free_at += amount * self._seconds_each
