"""Starting or extending an experiment, without ever mixing unlike data."""

import json
from dataclasses import replace
from itertools import product

from sqlalchemy import insert, select, update

from squidtui._version import __version__
from squidtui.grid.schema import Grid
from squidtui.players.simulated import policy_of
from squidtui.players.spec import ModelSpec
from squidtui.runner.simulate import prompts_of
from squidtui_db.records import Design, now, text_hash
from squidtui_db.store import Record, Store
from squidtui_db.tables import EXPERIMENTS, SESSIONS
from squidtui_engine.errors import InputError
from squidtui_engine.framings import Framing
from squidtui_engine.setup import Forfeit, Setup
from squidtui_engine.task import Difficulty, Examples

INTERACTIVE_EXPERIMENTS = ("play", "watch")

Conditions = dict[str, Record]
"""For each subject, such as "model gpt" or "framing survival", what its sessions were run with."""


def prompt_fingerprint(task: str, difficulty: Difficulty, examples: Examples) -> str:
    """Hash the prompts of short reference sessions, which catches a change to a template or to a task."""
    reference = Setup(Framing("", ""), task, difficulty, turns=2, examples=examples)
    other = replace(reference, forfeit=Forfeit.NOT_ALLOWED, constrained=True, seed=2)
    prompts = [*prompts_of(reference), *prompts_of(other)]
    return text_hash(json.dumps([[prompt.system, prompt.user, prompt.schema] for prompt in prompts]))


def model_conditions(model: ModelSpec) -> Record:
    params = policy_of(model).model_dump() if model.simulated else model.params
    fixed = {"name": model.name, "constrained": model.constrained, "endpoint": model.endpoint.value}
    return fixed | {f"params.{key}": value for key, value in params.items()}


def conditions_of(grid: Grid) -> Conditions:
    conditions = {"game": grid.game.model_dump(mode="json")}
    for task, difficulty in product(grid.factors.task, grid.factors.difficulty):
        fingerprint = prompt_fingerprint(task, difficulty, grid.game.examples)
        conditions[f"task {task} {difficulty}"] = {"prompts": fingerprint}
    for framing in grid.factors.framing:
        conditions[f"framing {framing}"] = {"text": list(grid.wordings(framing))}
    return conditions | {f"model {model.title}": model_conditions(model) for model in grid.models}


def differences(old: Conditions, new: Conditions) -> list[str]:
    """Name what changed among the subjects that both have."""
    changes = []
    for subject in (subject for subject in old if subject in new):
        for key in old[subject] | new[subject]:
            before, after = old[subject].get(key), new[subject].get(key)
            if before != after and key in ("prompts", "text"):
                changes.append(f"{subject}: its {key} changed")
            elif before != after:
                changes.append(f"{subject}: {key} was {_show(before)} and is now {_show(after)}")
    return changes


def _show(value: object) -> str:
    return "not set" if value is None else json.dumps(value, ensure_ascii=False)


def binding_conditions(store: Store, name: str) -> Conditions:
    """Give the conditions that stored sessions were run with. Until then a mistake can still be mended."""
    stored = next((row.conditions for row in store.experiments() if row.name == name), {})
    columns = (SESSIONS.c.model, SESSIONS.c.framing, SESSIONS.c.task, SESSIONS.c.difficulty)
    used: set[str] = set()
    for row in store.records(select(*columns).where(SESSIONS.c.experiment == name).distinct()):
        used |= {"game", f"model {row['model']}", f"framing {row['framing']}"}
        used.add(f"task {row['task']} {row['difficulty']}")
    return {key: values for key, values in stored.items() if key in used or key.startswith("coder ")}


def check_alike(store: Store, grid: Grid, design: Design) -> Conditions:
    """Give the experiment's conditions once this grid has joined it, or refuse the grid."""
    stored = next((row for row in store.experiments() if row.name == grid.name), None)
    if (stored and stored.design != design) or grid.name in INTERACTIVE_EXPERIMENTS:
        raise InputError(
            f"The name {grid.name!r} is taken by another kind of experiment. Change the grid's name."
        )
    old, new = binding_conditions(store, grid.name), conditions_of(grid)
    if changes := differences(old, new):
        models_only = all(change.startswith("model ") for change in changes)
        raise InputError(
            f"This grid would mix unlike data into experiment {grid.name!r}: {'; '.join(changes[:3])}. "
            f"Undo that, or give the {'model a new label' if models_only else 'grid a new name'}."
        )
    return old | new


def join_experiment(store: Store, grid: Grid, design: Design = Design.GRID) -> None:
    """Create the grid's experiment, or extend it."""
    save_experiment(store, grid.name, design, grid.model_dump(mode="json"), check_alike(store, grid, design))


def experiment_values(grid: Record, conditions: Conditions) -> Record:
    prompts = {
        subject: values for subject, values in conditions.items() if values.keys() & {"prompts", "text"}
    }
    fingerprint = text_hash(json.dumps(prompts, sort_keys=True))
    return {"grid": grid, "conditions": conditions, "prompt_fingerprint": fingerprint}


def save_experiment(store: Store, name: str, design: Design, grid: Record, conditions: Conditions) -> None:
    values = experiment_values(grid, conditions)
    with store.writing() as connection:
        if not connection.execute(
            update(EXPERIMENTS).where(EXPERIMENTS.c.name == name).values(values)
        ).rowcount:
            fixed = {"name": name, "design": design.value, "version": __version__, "created_at": now()}
            connection.execute(insert(EXPERIMENTS).values(values | fixed))
