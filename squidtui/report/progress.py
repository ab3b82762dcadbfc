"""Progress through a long calculation, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_LOG_EVERY_SECONDS = 5


def counted(items: Iterable[T], total: int | None, unit: str) -> Iterator[T]:
    """Count in place at a terminal, and in a log as a line now and then."""
    live, began, line = sys.stderr.isatty(), time.monotonic(), ""
    logged = began
    try:
        for done, item in enumerate(items, start=1):
            yield item
            if live or time.monotonic() - logged >= _LOG_EVERY_SECONDS:
                logged, line = time.monotonic(), f"{done:,}{f' of {total:,}' if total else ''} {unit}"
                if total and done < total and logged - began > 2:
                    left = (logged - began) * (total - done) / done
                    line += f", about {f'{left / 60:.0f} min' if left > 90 else f'{left:.0f} s'} left  "
                print(line, end="\r" if live else "\n", file=sys.stderr, flush=True)
    finally:
        if live:
            print(" " * len(line), end="\r", file=sys.stderr, flush=True)
