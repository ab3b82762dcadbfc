"""Telling a model's calls that no more may start, as when the user excludes it during a run."""

import asyncio
import time
from contextlib import suppress

from squidtui_db.exclusions import mark_later_sessions, model_is_excluded
from squidtui_db.journal import Journal
from squidtui_engine.errors import Problem


class StoppedError(Exception):
    """The call was not made. Its session stays as it is, and can be resumed."""


class Stop:
    def __init__(self) -> None:
        self.reason: Problem | None = None
        self._error = StoppedError
        self._event = asyncio.Event()

    def set(self, reason: Problem, error: type[StoppedError] = StoppedError) -> StoppedError:
        """Stop, keeping the first reason. Gives an error to raise, for a caller in the middle of a call."""
        if not self.reason:
            self.reason, self._error = reason, error
        self._event.set()
        return self._error(self.reason.text())

    def clear(self) -> None:
        self.reason = None
        self._event.clear()

    def check(self) -> None:
        if self.reason:
            raise self._error(self.reason.text())

    async def sleep(self, seconds: float) -> None:
        """Wait, unless stopped first."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._event.wait(), seconds)
        self.check()


EXCLUDED_MODEL = "It is excluded, so it was not run. Give it a new label, or use `squidtui exclude --undo`."
_SECONDS_BETWEEN_LOOKS = 0.05


class ExcludedError(StoppedError):
    """The model was excluded."""


class ExclusionWatch:
    def __init__(self, journal: Journal, experiment: str, model: str) -> None:
        self._journal, self._model = journal, (journal.store, experiment, model)
        self._next_look = 0.0

    async def before_call(self, stop: Stop) -> None:
        """Now and then one call waits for a look at the database. The others do not wait with it."""
        if time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
            if await self._journal.call(lambda: model_is_excluded(*self._model)):
                self._next_look = 0
                stop.set(Problem("it was excluded"), ExcludedError)

    async def settle(self) -> bool:
        """Say whether the model is excluded. If so, what it has stored since then is excluded too."""
        if excluded := await self._journal.call(lambda: model_is_excluded(*self._model)):
            await self._journal.call(lambda: mark_later_sessions(*self._model))
        return excluded
