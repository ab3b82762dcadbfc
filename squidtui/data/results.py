"""What every study in a database found, and the report of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from squidtui.report.result import GroupResult
from squidtui.studies.base import Query
from squidtui.studies.registry import STUDIES
from squidtui_db.exclusions import stored_exclusions
from squidtui_db.queries import levels
from squidtui_db.store import Store
from squidtui_engine.exclusions import Exclusion
from squidtui_engine.text import one_line

if TYPE_CHECKING:
    from squidtui.report.html import Written


class Findings(NamedTuple):
    results: Sequence[GroupResult]
    excluded: Sequence[Exclusion]


@contextmanager
def reading(database: str, experiment: str | None) -> Iterator[Store]:
    """Open one moment of a database, and refuse an experiment that it lacks."""
    with Store.open(database) as live, live.snapshot() as store:
        if experiment is not None:
            store.experiment(experiment)
        yield store


def findings(query: Query) -> Findings:
    with reading(query.database, query.experiment) as store:
        return Findings(_results(store, query), stored_exclusions(store, query.experiment))


def _results(store: Store, query: Query) -> list[GroupResult]:
    if query.contrast:
        grids = (row.grid for row in store.experiments() if query.experiment in (None, row.name))
        planned = (name for grid in grids for name in grid.get("factors", {}).get("framing", ()))
        played = (str(name) for (name,) in levels(store, query.experiment, "framing"))
        query.contrast.require_among({one_line(name) for name in chain(planned, played)})
    found = (result for study in STUDIES for result in study.results(store, query))
    return sorted(found, key=lambda result: not result.has_verdict)  # casual games last


def write_report(out: Path, query: Query, figures: Sequence[str] = (), latex: bool = False) -> "Written":
    from squidtui.report import (
        document,
        html,  # matplotlib is slow to import
    )

    with reading(query.database, query.experiment) as store:
        experiments = [row for row in store.experiments() if query.experiment in (None, row.name)]
        appendix = [section for study in STUDIES for section in study.appendix(store, query)]
        report = document.outline(store, experiments, _results(store, query), appendix, query.contrast)
    return html.write(report, out, tuple(dict.fromkeys(figures)), latex)
