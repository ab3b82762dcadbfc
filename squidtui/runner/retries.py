"""When to try a call again, when to give it up, and when to stop a model."""

import random
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from itertools import count

from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.oddities import NO_SCHEMA, OVER_ALLOWANCE
from squidtui.runner.stop import Stop

OF_ONE_REQUEST = (Fault.REJECTED, Fault.TOO_LONG, Fault.OVERSIZE)
"""These say nothing of the provider's health, and asking again would not help."""
OF_CROWDING = (Fault.RATE_LIMIT, Fault.OPEN_FILES)
"""Fewer calls in flight mend these."""

_MOST_TRIES = 20
_MOST_TRIES_WHILE_OTHERS_SUCCEED = {Fault.TIMEOUT: 6, Fault.BROKEN: 12}
_MOST_REJECTIONS, _MOST_REJECTIONS_OF_A_PARAM, _MOST_PAID_IN_VAIN = 200, 10, 5
# Until a model has answered once, failure most likely means a wrong setting, so give up sooner.
_FIRST_PATIENCE = {Fault.UNREACHABLE: 1.0, Fault.OPEN_FILES: 5.0, Fault.BROKEN: 10.0, Fault.SERVER: 30.0}


class ModelHealth:
    def __init__(self, retry_seconds: float, params: Collection[str]) -> None:
        self.replies = 0
        self._retry_seconds = retry_seconds
        self._params = params
        self._rejections = self._paid_in_vain = 0
        self._failing_since: float | None = None

    def note_reply(self) -> None:
        self.replies += 1
        self._failing_since, self._rejections, self._paid_in_vain = None, 0, 0

    def is_hopeless_after(self, error: ProviderError) -> bool:
        if error.fault in OF_ONE_REQUEST:
            # A rejection is free, and may be of that session alone, so many are tried.
            self._rejections += 1
            self._paid_in_vain += error.may_be_billed and error.fault is not Fault.REJECTED
            if self._paid_in_vain >= _MOST_PAID_IN_VAIN:
                return True
            words = set(re.findall(r"\w+", error.detail))
            of_a_setting = words & set(self._params) or OVER_ALLOWANCE.search(error.detail)
            named = not self.replies and (of_a_setting or NO_SCHEMA.search(error.detail))
            return self._rejections >= (_MOST_REJECTIONS_OF_A_PARAM if named else _MOST_REJECTIONS)
        self._failing_since = self._failing_since or time.monotonic()
        patience = self._retry_seconds
        if not self.replies:
            patience = min(patience, _FIRST_PATIENCE.get(error.fault, patience))
        failing_for = time.monotonic() - self._failing_since + (error.retry_after or 0)
        return error.fault.stops_model or failing_for >= patience


class Tries:
    """The failures of one call."""

    def __init__(self, health: ModelHealth) -> None:
        self.total = 0
        self.faulty = 0
        """The failures that fewer calls in flight would not mend."""
        self._health = health
        self._replies_seen = health.replies
        self._while_others_succeed: Counter[Fault] = Counter()

    def are_over_after(self, fault: Fault) -> bool:
        self.total += 1
        if fault in OF_CROWDING:
            return False
        self.faulty += 1
        self._while_others_succeed[fault] += self._health.replies > self._replies_seen
        self._replies_seen = self._health.replies
        most = _MOST_TRIES_WHILE_OTHERS_SUCCEED.get(fault, _MOST_TRIES)
        return (
            fault in OF_ONE_REQUEST or self.faulty >= _MOST_TRIES or self._while_others_succeed[fault] >= most
        )


FIRST_WAIT, LONGEST_WAIT = 0.25, 30.0
_FAILURES_IN_A_ROW = 3
_POLL_SECONDS = 0.05


def backoff(failures: int) -> float:
    """Return the seconds to wait after so many failures."""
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
