"""Titration as a study. Its trials are stored as sessions, which verify and merge like any other."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from squidtui.report.parts import ReportParts
from squidtui.studies.base import ExportFile, Study
from squidtui.studies.titration.trials import TRIAL_COLUMNS, stored_trials
from squidtui_db.store import Store
from squidtui_db.titration import STATES

if TYPE_CHECKING:
    from squidtui.analysis.inputs.contrast import Contrast


class TitrationStudy(Study):
    tables = (STATES,)

    def export(self, store: Store, experiment: str | None) -> Iterator[ExportFile]:
        yield ExportFile("titration.csv", stored_trials(store, experiment), TRIAL_COLUMNS)

    def report(self, store: Store, experiment: str | None, contrast: "Contrast | None") -> ReportParts:
        from squidtui.studies.titration.sections import report_parts

        return report_parts(store, experiment, contrast)
