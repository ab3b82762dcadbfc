"""A run on a thread and an event loop of its own, so that its fits and imports never hold up the screen."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from squidtui.runner.experiment_run import RunOptions
from squidtui.runner.outcome import Outcome
from squidtui.runner.run import Run

Start = Callable[[RunOptions], Coroutine[Any, Any, Outcome]]


class BackgroundRun:
    def __init__(self, start: Start, options: RunOptions) -> None:
        self.run: Run | None = None
        """To read its progress from, once it has begun."""
        self._start, self._options = start, replace(options, display=self._attach)
        self._stopping = threading.Event()
        self._task: asyncio.Task[Any] | None = None

    async def outcome(self) -> Outcome | None:
        """Run it to its end. Gives None if it was abandoned."""
        return await asyncio.to_thread(lambda: asyncio.run(self._main()))

    def stop(self) -> None:
        """Start no more calls. Those in flight are still stored."""
        self._stopping.set()
        if self.run:
            self._tell(self.run.stop)

    def abandon(self) -> None:
        """Drop the calls in flight too."""
        if self._task:
            self._tell(self._task.cancel)

    def _tell(self, action: Callable[[], object]) -> None:
        if self._task:
            with suppress(RuntimeError):  # it has just ended, and its loop is closed
                self._task.get_loop().call_soon_threadsafe(action)

    async def _main(self) -> Outcome | None:
        self._task = asyncio.current_task()
        try:
            return await self._start(self._options)
        except asyncio.CancelledError:
            return None

    @asynccontextmanager
    async def _attach(self, run: Run) -> AsyncIterator[None]:
        self.run = run
        if self._stopping.is_set():
            run.stop()
        yield
