"""Leaving sessions out of every analysis, and bringing them back."""

from collections.abc import Sequence
from dataclasses import dataclass

from squidtui.data.selection import check_names
from squidtui_db import exclusions
from squidtui_db.browse import session_rows_by_id
from squidtui_db.queries import find_session
from squidtui_db.store import Store
from squidtui_engine.errors import InputError
from squidtui_engine.exclusions import Exclusion
from squidtui_engine.text import one_line, storable


@dataclass(frozen=True)
class Change:
    changed: int
    unchanged: int
    """Those that matched, and were already as asked."""
    standing: list[Exclusion]
    """All that is now excluded, of the models that matched."""


def exclude(
    store: Store, prefixes: Sequence[str], experiment: str | None, model: str | None, why: str | None
) -> Change:
    """Exclude the sessions that match everything given. With no `why`, bring them back."""
    check_names(store, experiment, model=model)
    ids = [find_session(store, prefix) for prefix in prefixes]
    before = exclusions.marks(store, ids, experiment, model)
    if outside := [session_id for session_id in ids if session_id not in before]:
        raise InputError(
            f"Session {outside[0]} is of another experiment or model than you named. Give the ids alone."
        )
    if not before:
        raise InputError(f"Experiment {experiment!r} has no sessions yet, so nothing was changed.")
    marked = sum(reason is not None for reason in before.values())
    if why is None and not marked:
        raise InputError("Nothing that you named is excluded. `squidtui status` shows what is.")
    if why is None:
        exclusions.unmark(store, ids, experiment, model)
    else:
        exclusions.mark(store, ids, experiment, model, one_line(storable(why)))
    changed = marked if why is None else len(before) - marked
    touched = {(row.experiment, row.model) for row in session_rows_by_id(store, list(before))}
    standing = [row for row in exclusions.stored_exclusions(store) if (row.experiment, row.model) in touched]
    return Change(changed, len(before) - changed, standing)
