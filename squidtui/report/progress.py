"""Progress through a long calculation, on standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from squidtui.analysis.fits.table import FITS
from squidtui.analysis.group_results import GroupResults

T = TypeVar("T")
_LOG_EVERY_SECONDS = 5


@contextmanager
def _counter(total: int, unit: str) -> Iterator[Callable[[], None]]:
    """Count in place at a terminal, and in a log as a line now and then."""
    live, done, logged = sys.stderr.isatty(), 0, time.monotonic()

    def advance() -> None:
        nonlocal done, logged
        done += 1
        if live or time.monotonic() - logged >= _LOG_EVERY_SECONDS:
            logged = time.monotonic()
            print(f"{done} of {total} {unit}", end="\r" if live else "\n", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        if live:
            print(" " * len(f"{total} of {total} {unit}"), end="\r", file=sys.stderr, flush=True)


def counted(items: Iterable[T], total: int, unit: str) -> Iterator[T]:
    with _counter(total, unit) as advance:
        for item in items:
            yield item
            advance()


@contextmanager
def of_fits(all_results: Sequence[GroupResults]) -> Iterator[None]:
    with _counter(len(FITS) * len(all_results), "fits") as advance:
        for results in all_results:
            results.on_fit = advance
        try:
            yield
        finally:
            for results in all_results:
                results.on_fit = None
