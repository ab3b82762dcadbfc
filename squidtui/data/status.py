"""What a database holds, and what is being added to it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from squidtui.studies.base import Holding, RunState, run_state
from squidtui.studies.registry import STUDIES
from squidtui_db.accounts import Account
from squidtui_db.exclusions import model_is_excluded, stored_exclusions
from squidtui_db.inventory import ModelTotals, model_totals
from squidtui_db.labels import labels_of
from squidtui_db.queue import Backlog, backlog
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow
from squidtui_engine.exclusions import Exclusion
from squidtui_engine.turns import Status


@dataclass(frozen=True)
class ExperimentStatus:
    name: str
    design: str
    models: Mapping[str, ModelTotals]
    exclusions: list[Exclusion]
    queue: Backlog
    run: RunState


@dataclass(frozen=True)
class DatabaseStatus:
    experiments: list[ExperimentStatus]
    studies: list[Holding]


def status(store: Store) -> DatabaseStatus:
    """Read one moment of the database. It writes nothing, and holds up no run."""
    with store.snapshot() as view:
        totals = model_totals(view)
        experiments = [_experiment(view, row, totals) for row in view.experiments()]
        return DatabaseStatus(experiments, [holding for study in STUDIES for holding in study.status(view)])


def _experiment(
    store: Store, row: ExperimentRow, totals: Mapping[tuple[str, str], ModelTotals]
) -> ExperimentStatus:
    models = {model: found for (name, model), found in sorted(totals.items()) if name == row.name}
    for entry in row.grid.get("models", ()):  # those that have yet to finish a call
        found = models.setdefault(entry.get("label") or entry["name"], ModelTotals())
        found.simulated |= entry["name"].startswith("sim/")
    costs = [found.cost_usd for found in models.values() if found.cost_usd is not None]
    advice = next(filter(None, (study.how_to_continue(row) for study in STUDIES)), None)
    calls = sum(found.calls for found in models.values())
    run = run_state(store, Account(row.name), row, calls, sum(costs) if costs else None, advice)
    if run.finished and (left := _unfinished(store, row.name, models)):
        command = next(filter(None, left.values()), advice and advice.command)
        run = replace(run, finished=False, command=command, note=f"Unfinished: {', '.join(left)}.")
    return ExperimentStatus(
        row.name, row.design, models, stored_exclusions(store, row.name), backlog(store, row.name), run
    )


def _unfinished(store: Store, experiment: str, models: Mapping[str, ModelTotals]) -> dict[str, str | None]:
    """Return the models that an earlier run left half done, each with the command that goes on."""
    labels, left = labels_of(store, Account(experiment)), {}
    for model, totals in models.items():
        label = labels.get(model)
        finished = (
            label.finished if label and label.finished is not None else not totals.statuses[Status.INCOMPLETE]
        )
        if totals.calls and not finished and not model_is_excluded(store, experiment, model):
            left[model] = label.command if label else None
    return left
