"""Stopping a model that the user excludes while it runs."""

import asyncio
import time

from squidtui.runner.stop import Stop, StoppedError
from squidtui_db.exclusions import mark_later_sessions, model_is_excluded
from squidtui_db.journal import Journal

EXCLUDED_MODEL = "It is excluded, so it was not run. Give it a new label, or use `squidtui exclude --undo`."
_SECONDS_BETWEEN_LOOKS = 0.05


class ExcludedError(StoppedError):
    """The model was excluded."""


class ExclusionWatch:
    def __init__(self, journal: Journal, experiment: str, model: str) -> None:
        self._journal, self._model = journal, (journal.store, experiment, model)
        self._looking, self._next_look = asyncio.Lock(), 0.0

    async def before_call(self, stop: Stop) -> None:
        async with self._looking:
            if time.monotonic() >= self._next_look:
                if await self._journal.call(lambda: model_is_excluded(*self._model)):
                    stop.set("it was excluded", ExcludedError)
                else:
                    self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS

    async def settle(self) -> bool:
        """Say whether the model is excluded. If so, what it has stored since then is excluded too."""
        if excluded := await self._journal.call(lambda: model_is_excluded(*self._model)):
            await self._journal.call(lambda: mark_later_sessions(*self._model))
        return excluded
