"""The installed tasks. Built-in ones register by entry point, just as outside ones do."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points

from squidtui_engine.task import Task

GROUP = "squidtui.tasks"


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {point.name.lower(): point for point in entry_points(group=GROUP)}


def task_names() -> list[str]:
    """List the installed tasks without importing them."""
    return sorted(_entry_points())


@cache
def load_task(name: str) -> Task:
    """Import a task. Raises LookupError, with a message for users, if it is absent or broken."""
    if name not in _entry_points():
        raise LookupError(f"no task named {name!r} is installed. Installed: {', '.join(task_names())}.")
    point = _entry_points()[name]
    try:
        task: Task = point.load()()
    except Exception as error:  # someone else's code, which can fail in any way
        raise LookupError(f"task {name!r} ({point.value}) failed to load: {error!r}") from error
    return task
