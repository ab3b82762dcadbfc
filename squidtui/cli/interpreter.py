"""Settings of Python's garbage collector and threads that make a command quicker."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def tune() -> None:
    gc.set_threshold(50_000)  # at the default of 700, the same objects are swept again and again
    atexit.register(gc.freeze)  # nor do they need a last sweep
    sys.setswitchinterval(0.0001)  # or the thread that stores replies waits 5 ms for each turn to run


@contextmanager
def loading() -> Iterator[None]:
    """Import libraries without the collector, which would find nothing to free."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # what was loaded stays, so later sweeps skip it too
        gc.enable()
