"""A time limit that leaves out a call's wait in the server's own queue.

Some servers work on one request at a time. Timed from its sending, a call would then run out more often the
longer its reply, and asking again would bias the measures of reasoning towards short replies.
"""

import asyncio
from array import array
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_OVERTAKERS = 4  # calls can reach the server in another order than they were sent


class ServerClock:
    """Times the calls to one server. Each reply to a call that may have been ahead restarts a call's time."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._in_flight = 0
        self._replied_at = array("d")

    @asynccontextmanager
    async def limit(self) -> AsyncIterator[None]:
        """Raises TimeoutError."""
        loop = asyncio.get_running_loop()
        sent_at, earlier = loop.time(), len(self._replied_at)
        ahead = slice(earlier, earlier + self._in_flight + _OVERTAKERS)

        timer: asyncio.TimerHandle

        def check() -> None:
            nonlocal timer
            if (deadline := max(self._replied_at[ahead], default=sent_at) + self._seconds) > loop.time():
                timer = loop.call_at(deadline, check)
            else:
                timeout.reschedule(deadline)

        async with asyncio.timeout(None) as timeout:
            timer = loop.call_later(self._seconds, check)
            self._in_flight += 1
            try:
                yield
            finally:
                timer.cancel()
                self._in_flight -= 1
        self._replied_at.append(loop.time())
