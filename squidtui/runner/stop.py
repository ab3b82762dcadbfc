"""Telling a model's calls that no more may start."""

import asyncio
from contextlib import suppress


class StoppedError(Exception):
    """The call was not made. Its session stays as it is, and can be resumed."""


class Stop:
    def __init__(self) -> None:
        self.reason: str | None = None
        self._error = StoppedError
        self._event = asyncio.Event()

    def set(self, reason: str, error: type[StoppedError] = StoppedError) -> StoppedError:
        """Stop, keeping the first reason. Gives an error to raise, for a caller in the middle of a call."""
        if not self.reason:
            self.reason, self._error = reason, error
        self._event.set()
        return self._error(self.reason)

    def clear(self) -> None:
        self.reason = None
        self._event.clear()

    def check(self) -> None:
        if self.reason:
            raise self._error(self.reason)

    async def sleep(self, seconds: float) -> None:
        """Wait, unless stopped first."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._event.wait(), seconds)
        self.check()
