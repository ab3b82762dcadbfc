"""A request for a game from a grid file, which may have changed or gone since the game began."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from squidtui.runner.interactive.grid_version import GridVersion
from squidtui.runner.interactive.request import SessionRequest
from squidtui_db.backends import is_absent
from squidtui_db.store import Store
from squidtui_engine.errors import InputError

Build = Callable[[GridVersion | None], SessionRequest]


def request_from(path: Path | None, db: str, build: Build) -> SessionRequest:
    """Build the request on the file as it is now, with `older` set if an earlier version left a game open.

    If the file can no longer serve, that game is the request.
    """
    if path is None:
        return build(None)
    try:
        request = build(GridVersion.load(path, db))
    except InputError as error:
        if older := _unfinished(path, db, build):
            return replace(older[0], warning=f"This game goes on with its stored grid. {error}")
        raise
    older = _unfinished(path, db, build)
    if not older or any(each.who == request.who for each in older):
        return request
    return replace(request, older=older[0])


def latest_version(path: Path, db: str) -> GridVersion:
    """Read the file, or failing that the last version that was played."""
    try:
        return GridVersion.load(path, db)
    except InputError:
        if versions := GridVersion.stored(db, path):
            return versions[0]
        raise


def _unfinished(path: Path, db: str, build: Build) -> list[SessionRequest]:
    if is_absent(db):
        return []
    found, versions = [], GridVersion.stored(db, path)
    with Store.open(db) as store:
        for version in versions:
            with suppress(InputError):  # that version lacks the framing or the model
                if (request := build(version)).has_unfinished(store):
                    found.append(request)
    return found
