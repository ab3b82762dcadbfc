"""Running from ordinary code, also where the thread already has an event loop, as a notebook's does."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from squidtui.runner.experiment_run import RunOptions
from squidtui.runner.outcome import Outcome
from squidtui.runner.run import Run


def run_to_the_end(
    start: Callable[[RunOptions], Coroutine[None, None, Outcome]], command: str | None = None
) -> None:
    """Run on a thread of its own. Raises UnfinishedError if a model stops early."""
    interrupted = threading.Event()

    async def stop_when_interrupted(run: Run) -> None:
        while not interrupted.is_set():  # noqa: ASYNC110 (another thread sets it)
            await asyncio.sleep(0.05)
        run.stop()

    @asynccontextmanager
    async def interruptible(run: Run) -> AsyncIterator[None]:
        watcher = asyncio.create_task(stop_when_interrupted(run))
        try:
            yield
        finally:
            watcher.cancel()

    with ThreadPoolExecutor(1) as pool:
        try:
            outcome = pool.submit(asyncio.run, start(RunOptions(interruptible, command=command))).result()
        finally:
            interrupted.set()  # or an interrupted cell would go on paying for calls
    outcome.require_finished()
