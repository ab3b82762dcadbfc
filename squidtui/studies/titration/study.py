"""Titration as a study. Its trials are stored as sessions, which verify and merge like any other."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from squidtui.report.parts import ReportParts
from squidtui.studies.base import Advice, ExportFile, Study
from squidtui.studies.titration.trials import TRIAL_COLUMNS, stored_trials
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow
from squidtui_db.titration import STATES

if TYPE_CHECKING:
    from squidtui.analysis.inputs.contrast import Contrast


class TitrationStudy(Study):
    tables = (STATES,)

    def export(self, store: Store, experiment: str | None) -> Iterator[ExportFile]:
        yield ExportFile("titration.csv", stored_trials(store, experiment), TRIAL_COLUMNS)

    def how_to_continue(self, experiment: ExperimentRow) -> Advice | None:
        if experiment.design != Design.TITRATION:
            return None
        name = experiment.name.removesuffix("-titration")
        if name.startswith("standard-"):
            return Advice("squidtui measure --model NAME", "Add the options that it began with.")
        return Advice(
            "squidtui titrate GRID", f'GRID is your file with name = "{name}". Its path was not stored.'
        )

    def report(self, store: Store, experiment: str | None, contrast: "Contrast | None") -> ReportParts:
        from squidtui.studies.titration.sections import report_parts

        return report_parts(store, experiment, contrast)
