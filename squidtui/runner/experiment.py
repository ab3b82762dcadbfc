"""Starting or extending an experiment, without ever mixing unlike data."""

import json
from collections.abc import Mapping

from squidtui._version import __version__
from squidtui.grid.conditions import (
    Conditions,
    conditions_of,
    conditions_of_titration,
    differences,
    listed,
    task_subject,
    texts_of,
    without_edition,
)
from squidtui.grid.schema import Grid
from squidtui.grid.titration import TitrationGrid
from squidtui_db.accounts import Account
from squidtui_db.checks import check_calls
from squidtui_db.queries import levels
from squidtui_db.records import Design, text_hash
from squidtui_db.store import Store
from squidtui_engine.errors import InputError, Problem

PLAY, WATCH = "play", "watch"
"""The experiments that hold single sessions."""


def binding_conditions(store: Store, name: str) -> Conditions:
    """Return the conditions that stored calls were made with. Until then a mistake can still be mended."""
    stored, used = store.find_experiment(name), set()
    checked = (
        (call.model, call.framing, call.task, call.difficulty) for call in check_calls(store, experiment=name)
    )
    for model, framing, task, difficulty in [
        *levels(store, name, "model", "framing", "task", "difficulty"),
        *checked,
    ]:
        used |= {"game", f"model {model}", f"framing {framing}", task_subject(str(task), str(difficulty))}
    known = stored.conditions if stored else {}
    return {key: values for key, values in known.items() if key in used or without_edition(key) in used}


def check_alike(store: Store, grid: Grid, design: Design) -> Conditions:
    """Return the experiment's conditions once this grid has joined it, or refuse the grid."""
    stored = store.find_experiment(grid.name)
    if stored and stored.design == Design.SCRIPTED_TITRATION:
        raise InputError(
            f"Experiment {grid.name!r} is a titration of the older kind, to which no call is added. "
            "`squidtui analyze` shows it. To run the staircase, give the grid a new name."
        )
    if (stored and stored.design != design) or grid.name in (PLAY, WATCH):
        raise InputError(
            f"The name {grid.name!r} is taken by another kind of experiment. Change the grid's name."
        )
    old = binding_conditions(store, grid.name)
    new = conditions_of_titration(grid) if isinstance(grid, TitrationGrid) else conditions_of(grid)
    if changes := differences(old, new):
        models_only = changes.keys() <= {f"model {model.title}" for model in grid.models}
        cause = f"This grid would mix unlike data into experiment {grid.name!r}: {listed(changes)}."
        fix = (
            "Undo that, or give the model a new {label}."
            if models_only
            else "Undo that, or give the grid a new name."
        )
        raise InputError(Problem(cause, fix))
    return old | new


def join_experiment(store: Store, grid: Grid, design: Design = Design.GRID) -> None:
    """Create the grid's experiment, or extend it."""
    save_experiment(store, grid.name, design, grid.model_dump(mode="json"), check_alike(store, grid, design))


def save_experiment(
    store: Store, name: str, design: str, grid: Mapping[str, object], conditions: Conditions
) -> None:
    texts = texts_of(conditions)
    fingerprint = text_hash(json.dumps(texts, sort_keys=True))
    # A fingerprint may have been published, so it stands for as long as its texts do.
    if stored := store.find_experiment(name):
        before = texts_of(stored.conditions)
        if before.keys() <= texts.keys() <= stored.conditions.keys() and not differences(before, texts):
            fingerprint = stored.prompt_fingerprint
    columns = {
        "design": str(design),
        "grid": grid,
        "conditions": conditions,
        "prompt_fingerprint": fingerprint,
    }
    Account(name).save(store, __version__, **columns)
