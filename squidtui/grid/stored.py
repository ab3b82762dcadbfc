"""A grid as one database takes it. A stored experiment keeps its meaning, and a new one must be clear."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from squidtui.grid.file import load_grid, validated
from squidtui.grid.schema import Grid
from squidtui_db.backends import NoDatabaseError
from squidtui_db.inventory import models_with_calls
from squidtui_db.plans import all_plans
from squidtui_db.store import Store
from squidtui_engine.errors import InputError, suggest
from squidtui_engine.framings import candidates
from squidtui_engine.text import one_line, plain, tidy_name

G = TypeVar("G", bound=Grid)


@dataclass
class _Stored:
    """What a database holds under a grid's name. An experiment with no call is still new."""

    experiments: Collection[str] = ()
    grid: dict[str, Any] = field(default_factory=dict)
    models: Collection[str] = ()
    contrast: str | None = None

    @property
    def framings(self) -> list[str]:
        return list(self.grid.get("factors", {}).get("framing", ()))


def grid_for(path: str | Path, database: str) -> Grid:
    """Read a grid file. What it leaves out is the stored experiment's, or else the default for a new one."""
    grid = load_grid(path)
    stored = _stored(database, grid.name)
    return _settled(with_defaults_of(stored.grid, grid), stored)


def settled(grid: G, database: str) -> G:
    """Check a grid whose game is fixed, such as a titration's."""
    return _settled(grid, _stored(database, grid.name))


def with_defaults_of(stored: dict[str, Any], grid: Grid) -> Grid:
    """Return a grid the edition and the framings of its stored form, where it names none."""
    if not stored:
        return grid
    table = grid.model_dump(mode="json", exclude_unset=True)
    for section, key in (("game", "edition"), ("factors", "framing")):
        if key in stored.get(section, {}):
            table.setdefault(section, {}).setdefault(key, stored[section][key])
    return validated(Grid, table, f"Experiment {grid.name!r}")


def _stored(database: str, name: str) -> _Stored:
    with suppress(NoDatabaseError), Store.open(database, warn=False) as store:
        rows = {row.name: row for row in store.experiments()}
        models = [model for _, model in models_with_calls(store, name)]
        if not models:
            return _Stored(rows)
        plans = sorted(all_plans(store, name), key=lambda plan: plan.stored_at)
        return _Stored(rows, rows[name].grid, models, plans[-1].analysis["contrast"] if plans else None)
    return _Stored()


def _settled(grid: G, stored: _Stored) -> G:
    framings = grid.factors.framing
    _require_distinct("name", [grid.name], stored.experiments)
    _require_distinct("label", (model.title for model in grid.models), stored.models)
    _require_distinct("framing", framings, stored.framings)
    for name in (name for name in framings if name not in stored.framings):
        if ":" in name or name != one_line(name):
            raise InputError(f"framings: {name!r} cannot name a framing. Use no colon, and single spaces.")
    for name in grid.framings:
        if name not in framings and name not in stored.grid.get("framings", ()):
            raise InputError(
                f"framings: no framing uses the template {name!r}. {suggest(name, framings)} "
                "Correct its name, add it to factors.framing, or remove it."
            )
    if grid.analysis and grid.analysis.contrast:
        return grid
    tested, baselines = candidates(framings)
    unclear = len(tested) > 1 or len(baselines) > 1
    if stored.contrast and set(stored.contrast.split(":")) <= set(framings):
        if unclear or set(stored.framings) >= {*tested, *baselines}:
            return grid.with_stored_contrast(stored.contrast)
    elif unclear and not stored.grid:
        role, names = ("under test", tested) if len(tested) > 1 else ("the baseline", baselines)
        raise InputError(
            f"factors.framing: {' or '.join(names)} could be {role}. Say which two to compare, the one under "
            f'test first, as in contrast = "{tested[0]}:{baselines[0]}" under [analysis].'
        )
    return grid


def _require_distinct(kind: str, names: Iterable[str], stored: Collection[str]) -> None:
    """Names that only look the same would split one model's data, or be pooled when they are shown."""
    known = {tidy_name(name): name for name in stored}
    for name in (name for name in names if name not in stored):
        if plain(name) != name or "\n" in name:
            raise InputError(f"The {kind} {name!r} has a control character. Type it again.")
        if (other := known.setdefault(tidy_name(name), name)) != name:
            raise InputError(
                f"The {kind} {name!a} differs from {other!a} only in spaces or in the form of an accent. "
                "Type them alike, or make them clearly different."
            )
