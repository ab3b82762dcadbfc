"""Showing a run on stderr, and stopping it on Ctrl-C."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import TypeVar

from squidtui.cli.options import text_width
from squidtui.report.render.layout import paragraph
from squidtui.runner.run import Run
from squidtui.runner.run_words import progress_of, title_of
from squidtui_engine.text import plain

_LOG_SECONDS = 15
_BAR_SECONDS = 0.2
_ITEMS_A_LINE = 10_000
_SHOW_CURSOR = "\x1b[?25h"

T = TypeVar("T")


@asynccontextmanager
async def showing(run: Run) -> AsyncIterator[None]:
    """Draw a bar for each model at a terminal; in a log, write a line now and then."""
    for price in run.prices:
        print(paragraph(plain(price), text_width()), file=sys.stderr)
    display = asyncio.create_task(_bars(run) if sys.stderr.isatty() else _lines(run))
    try:
        with interruptible(run.stop):
            yield
    finally:
        display.cancel()
        with suppress(asyncio.CancelledError):
            await display


@contextmanager
def interruptible(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C lets the calls in flight finish. The second ends the process at once."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    loop = asyncio.get_running_loop()

    def wind_down() -> None:
        stop()
        print("Finishing the calls in flight. Press Ctrl-C again to drop them.", file=sys.stderr)

    def first(*_: object) -> None:
        for number in previous:
            signal.signal(number, second)
        loop.call_soon_threadsafe(wind_down)

    def second(*_: object) -> None:
        # Every stored reply is already on disk, so there is nothing to tidy.
        message = "\nStopped. Run the same command again to go on.\n"
        os.write(2, (_SHOW_CURSOR * os.isatty(2) + message).encode())
        os._exit(1)

    previous = {number: signal.signal(number, first) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def counting(items: Iterable[T], total: int, title: str) -> Iterator[T]:
    """Show how far a long loop is: a bar at a terminal, and in a log a line now and then."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        yield from track(items, title, total, console=Console(stderr=True), transient=True)
        return
    for done, item in enumerate(items):
        if total > _ITEMS_A_LINE and done % _ITEMS_A_LINE == 0:
            print(f"{title}: {done:,}/{total:,}", file=sys.stderr)
        yield item


async def _lines(run: Run) -> None:
    while True:
        await asyncio.sleep(_LOG_SECONDS)
        for scheduler in run.schedulers:
            done = f"{scheduler.progress.done:,}/{scheduler.progress.total:,}"
            print(f"{title_of(scheduler)}: {done}, {progress_of(scheduler)}", file=sys.stderr)


async def _bars(run: Run) -> None:
    from rich.console import Console, RenderableType
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
    from rich.text import Text

    class Bars(Progress):
        def get_renderables(self) -> Iterable[RenderableType]:
            yield from super().get_renderables()
            for scheduler in (each for each in run.schedulers if each.progress.interim):
                yield Text(f"\n{title_of(scheduler)}\n  {scheduler.progress.interim}", no_wrap=True)

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=None),
        MofNCompleteColumn(),
        TextColumn("{task.fields[detail]}", markup=False),
        TimeElapsedColumn(),
    )
    with Bars(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as bars:
        rows = [
            (scheduler, bars.add_task(title_of(scheduler), total=None, detail=""))
            for scheduler in run.schedulers
        ]
        while True:
            for scheduler, row in rows:
                bars.update(
                    row,
                    total=scheduler.progress.total,
                    completed=scheduler.progress.done,
                    detail=progress_of(scheduler),
                )
            bars.refresh()
            await asyncio.sleep(_BAR_SECONDS)
