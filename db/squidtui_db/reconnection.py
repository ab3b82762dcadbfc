"""Waiting for a server that is restarting, since the replies that are still to be stored are paid for."""

import math
import sys
import threading
import time

RECONNECT_SECONDS, RECONNECT_PAUSE = 300.0, 0.5
_SAME_OUTAGE_SECONDS = 30.0


class Reconnection:
    """One for all that a process does with a database, so that the user is told once and waits once."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._first_failure = self._last_failure = -math.inf
        self._lock = threading.Lock()

    @property
    def seconds_connected(self) -> float:
        return time.monotonic() - self._last_failure

    def keep_waiting(self) -> bool:
        """Note that the server did not answer, and say whether to try again."""
        with self._lock:
            now = time.monotonic()
            if now - self._last_failure > _SAME_OUTAGE_SECONDS:
                self._first_failure = now
                sys.stderr.write(
                    f"Lost the connection to {self._name}. Waiting for the database, for up to "
                    f"{RECONNECT_SECONDS / 60:g} minutes; replies are kept until it is back.\n"
                )
            self._last_failure = now
            return now - self._first_failure < RECONNECT_SECONDS
