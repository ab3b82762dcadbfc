"""Joining databases from hosts that share nothing."""

from contextlib import ExitStack

from squidtui.grid.conditions import differences, listed
from squidtui.runner.experiment import binding_conditions, save_experiment
from squidtui.runner.run import exclusive
from squidtui.studies.registry import STUDIES
from squidtui_db.accounts import Account
from squidtui_db.merge import Merged, Merger, merging
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow
from squidtui_engine.errors import InputError


def merge(source: Store, target: Store, only: str | None = None) -> Merged:
    """Copy what the target lacks, of `only` that experiment if one is named. It is all or nothing."""
    with ExitStack() as locks:
        for account in _accounts(source, only):
            locks.enter_context(exclusive(target, account))
        with merging(source, target, only) as merger:
            for experiment in _experiments(merger.source, only):
                _join(merger, experiment)
            with merger.charging(_accounts(merger.source, only)):
                merger.copy_sessions()
                for study in STUDIES:
                    study.merge(merger)
    return merger.result


def _experiments(store: Store, only: str | None) -> list[ExperimentRow]:
    return store.experiments() if only is None else [store.experiment(only)]


def _accounts(store: Store, only: str | None) -> list[Account]:
    of_studies = (account for study in STUDIES for account in study.accounts(store, only))
    return [*(Account(row.name) for row in _experiments(store, only)), *of_studies]


def _join(merger: Merger, experiment: ExperimentRow) -> None:
    name, source, target = experiment.name, merger.source, merger.target
    if (known := target.find_experiment(name)) is None:
        merger.add_account(Account(name), experiment)
        return
    ours, theirs = binding_conditions(target, name), binding_conditions(source, name)
    if (
        changes := listed(differences(ours, theirs))
        if known.design == experiment.design
        else "its kind differs"
    ):
        raise InputError(
            f"Experiment {name!r} in {source.name} is unlike the one in {target.name}: {changes}. "
            "Nothing of it was merged. Keep the two databases apart."
        )
    save_experiment(target, name, known.design, known.grid, known.conditions | theirs | ours)
