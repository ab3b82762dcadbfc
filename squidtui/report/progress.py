"""Progress through the fits, on standard error."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from squidtui.analysis.fits import FITS
from squidtui.analysis.study import Study

_LOG_EVERY_SECONDS = 2


@contextmanager
def of_fits(studies: Sequence[Study], *, results_on_screen: bool) -> Iterator[None]:
    """Count fits as they finish: in place at a terminal, and in a log as a line now and then."""
    if results_on_screen and sys.stdout.isatty():
        yield  # the results scrolling past are the progress
        return
    live, total, done, logged = sys.stderr.isatty(), len(FITS) * len(studies), 0, time.monotonic()

    def advance() -> None:
        nonlocal done, logged
        done += 1
        if live:
            print(f"{done} of {total} fits", end="\r", file=sys.stderr, flush=True)
        elif time.monotonic() - logged >= _LOG_EVERY_SECONDS and done < total:
            logged = time.monotonic()
            print(f"{done} of {total} fits", file=sys.stderr, flush=True)

    for study in studies:
        study.on_fit = advance
    try:
        yield
    finally:
        for study in studies:
            study.on_fit = None
        if live:
            print(" " * len(f"{total} of {total} fits"), end="\r", file=sys.stderr, flush=True)
