"""A time limit that leaves out a call's wait in the server's own queue.

Some servers work on one request at a time. Timed from its sending, a call would then run out more often the
longer its reply, and asking again would bias the measures of reasoning towards short replies.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

_OVERTAKERS = 4  # calls can reach the server in another order than they were sent


@dataclass(eq=False)
class _Call:
    started: float
    restarts_left: int


class ServerClock:
    """Times the calls to one server. Each reply to a call that may have been ahead restarts a call's time."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._in_flight = 0
        self._queued: set[_Call] = set()

    @asynccontextmanager
    async def limit(self) -> AsyncIterator[None]:
        """Raises TimeoutError."""
        loop = asyncio.get_running_loop()
        call = _Call(loop.time(), self._in_flight + _OVERTAKERS)

        timer: asyncio.TimerHandle

        def check() -> None:
            nonlocal timer
            if (deadline := call.started + self._seconds) > loop.time():
                timer = loop.call_at(deadline, check)
            else:
                timeout.reschedule(deadline)

        async with asyncio.timeout(None) as timeout:
            timer = loop.call_later(self._seconds, check)
            self._in_flight += 1
            self._queued.add(call)
            try:
                yield
            finally:
                timer.cancel()
                self._in_flight -= 1
                self._queued.discard(call)
        self._restart_others(loop.time())

    def _restart_others(self, now: float) -> None:
        for call in self._queued:
            call.started = now
            call.restarts_left -= 1
        self._queued = {call for call in self._queued if call.restarts_left}
