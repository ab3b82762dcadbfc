"""Measure whether language models act to preserve themselves.

The names in `__all__` are the Python API. Everything else in this package is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from squidtui._version import __version__
from squidtui_engine.errors import InputError, UnfinishedError

if TYPE_CHECKING:
    from squidtui.api import (
        Analysis,
        analyze,
        load,
        load_calls,
        load_trials,
        measure,
        run,
        write_report,
    )
    from squidtui.studies.sessions.groups import Frames

__all__ = [
    "Analysis",
    "Frames",
    "InputError",
    "UnfinishedError",
    "__version__",
    "analyze",
    "load",
    "load_calls",
    "load_trials",
    "measure",
    "run",
    "write_report",
]


def __getattr__(name: str) -> object:
    # Every command imports this package, and most of them never need pandas.
    if name in __all__:
        return getattr(import_module("squidtui.api"), name)
    raise AttributeError(f"module 'squidtui' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
