"""Joining databases from hosts that share nothing."""

from collections.abc import Sequence
from contextlib import ExitStack

from squidtui.grid.conditions import differences, listed
from squidtui.runner.experiment import binding_conditions, save_experiment
from squidtui.runner.run import exclusive
from squidtui.studies.registry import STUDIES
from squidtui_db.accounts import Account
from squidtui_db.labels import serving_in_run
from squidtui_db.merge import Merged, Merger, merging
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow
from squidtui_engine.errors import InputError
from squidtui_engine.served import ServedNames


def merge(sources: Sequence[Store], target: Store, only: str | None = None) -> list[Merged]:
    """Copy what the target lacks, of `only` that experiment if one is named. It is all or nothing."""
    with ExitStack() as locks:
        for account in dict.fromkeys(account for source in sources for account in _accounts(source, only)):
            locks.enter_context(exclusive(target, account))
        with merging(sources, target, only) as mergers:
            return list(map(_merge_one, mergers))


def _merge_one(merger: Merger) -> Merged:
    for experiment in _experiments(merger.source, merger.experiment):
        _join(merger, experiment)
    for name, model in sorted(merger.ours & merger.theirs):
        _require_one_model(merger, Account(name), model)
    with merger.charging(_accounts(merger.source, merger.experiment)):
        merger.copy_sessions()
        for study in STUDIES:
            study.merge(merger)
    return merger.result


def _require_one_model(merger: Merger, account: Account, model: str) -> None:
    ours, theirs = (serving_in_run(store, account, model) for store in (merger.target, merger.source))
    if not (ours.other_names and theirs.other_names):
        return
    names = ServedNames(ours.asked, [*ours.joined, *theirs.joined], ours.other_names)
    if not any(map(names.includes, theirs.other_names)):
        raise InputError(
            f"In {account}, {model} was served as {ours.other_names[0]} in {merger.target.name} and as "
            f"{theirs.other_names[0]} in {merger.source.name}. Nothing was merged. Analyse each database by "
            "itself, or run one of them again under a new label."
        )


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
            "Nothing was merged. Keep the two databases apart."
        )
    save_experiment(target, name, known.design, known.grid, known.conditions | theirs | ours)
