"""The standard study: a titration that needs nothing but its models."""

import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from squidtui.grid.file import validated
from squidtui.grid.options import model_of
from squidtui.grid.schema import Grid
from squidtui.players.spec import SIMULATED
from squidtui.runner.experiment_run import RunOptions
from squidtui.runner.outcome import Outcome
from squidtui.studies.titration.run import as_titration, run_titration
from squidtui_db.accounts import Account
from squidtui_db.plans import forget_model
from squidtui_db.store import Store
from squidtui_db.titration import STATES
from squidtui_engine.errors import InputError


def standard_text() -> str:
    """Give the grid's file, up to its models."""
    return (files(__package__) / "standard-1.toml").read_text(encoding="utf-8").partition("[[models]]")[0]


def standard_grid(models: Sequence[str], options: Mapping[str, Any]) -> Grid:
    """`options` are keys of `[[models]]` and `[run]`, which apply to every model."""
    if options.get("label") and len(set(models)) > 1:
        raise InputError("--label names one model. Run the command once for each model that needs a label.")
    table = tomllib.loads(standard_text())
    table["models"] = []
    for name in dict.fromkeys(models):
        needs_schema = options.get("logprobs") and not name.lower().startswith(SIMULATED)
        model, run = model_of(
            name, {**options, "constrained": bool(options.get("constrained") or needs_schema)}
        )
        table["models"].append(model.model_dump(exclude_defaults=True))
        table["run"] |= run
    return as_titration(validated(Grid, table, ""))


async def run_standard(grid: Grid, database: str | Path, options: RunOptions) -> Outcome:
    outcome = await run_titration(grid, database, options)
    with Store.open(database) as store:
        for model in grid.models:
            if not Account(grid.name).call_count(store, model.title):  # a mistyped name leaves nothing behind
                forget_model(store, grid.name, model.title, [STATES])
    return outcome
