"""Checking the names by which a user chooses stored sessions."""

from squidtui_db.queries import levels
from squidtui_db.store import Store
from squidtui_engine.errors import InputError, suggest


def check_names(store: Store, experiment: str | None, **columns: str | None) -> None:
    """Refuse an experiment that is not stored, or a model or framing that none of its sessions has."""
    if experiment is not None:
        store.experiment(experiment)
    for column, name in columns.items():
        if name is not None and name not in (
            known := [str(each) for (each,) in levels(store, experiment, column)]
        ):
            where = store.name if experiment is None else f"experiment {experiment!r}"
            advice = suggest(name, known) if known else "It has no sessions yet."
            raise InputError(f"No session in {where} has the {column} {name!r}. {advice}")
