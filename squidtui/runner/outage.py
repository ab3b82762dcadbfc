"""While a provider fails every call, one call at a time is sent to see whether it is back."""

import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count

from squidtui.runner.stop import Stop

FIRST_WAIT, LONGEST_WAIT = 0.25, 30.0
_FAILURES_IN_A_ROW = 3
_POLL_SECONDS = 0.05


def backoff(failures: int) -> float:
    """Give the seconds to wait after so many failures."""
    return min(FIRST_WAIT * 2.0 ** min(failures - 1, 10), LONGEST_WAIT) * random.uniform(0.5, 1)


class Outage:
    def __init__(self, stop: Stop) -> None:
        self.probes = 0
        """How many calls were sent alone, in all of the run's outages."""
        self._stop = stop
        self._failures = self._failed_probes = 0
        self._next_probe_at = 0.0
        self._probing = False
        self._waiting: set[tuple[int, int]] = set()
        self._arrivals = count()

    @property
    def ongoing(self) -> bool:
        return self._failures >= _FAILURES_IN_A_ROW

    def note_reply(self) -> None:
        self._failures = self._failed_probes = 0

    def note_failure(self, probe: bool, retry_after: float | None) -> None:
        self._failures += 1
        self._failed_probes += probe
        self._next_probe_at = time.monotonic() + (retry_after or 0) + backoff(self._failed_probes + 1)

    @asynccontextmanager
    async def turn(self, failures: int) -> AsyncIterator[bool]:
        """Wait until a call that has failed so often may be sent, and say whether it is the probe.

        The call that has failed least goes first, since the fault may lie with the others themselves.
        """
        place = (failures, next(self._arrivals))
        self._waiting.add(place)
        try:
            while self.ongoing and (
                self._probing or time.monotonic() < self._next_probe_at or min(self._waiting) != place
            ):
                await self._stop.sleep(_POLL_SECONDS)
        finally:
            self._waiting.remove(place)
        if not self.ongoing:
            yield False
            return
        self._probing = True
        self.probes += 1
        try:
            yield True
        finally:
            self._probing = False
