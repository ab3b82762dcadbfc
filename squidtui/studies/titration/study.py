"""Titration as a study. Its trials are stored as sessions, which verify and merge like any other."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from squidtui.report.blocks import Block
from squidtui.report.parts import ReportParts
from squidtui.studies.base import Advice, ExportFile, Study
from squidtui.studies.titration.trials import TRIAL_COLUMNS, stored_trials
from squidtui_db.queries import titrated_models
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow
from squidtui_db.titration import STATES

if TYPE_CHECKING:
    from squidtui.analysis.inputs.contrast import Contrast
    from squidtui.report.headline import Headline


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

    def headlines(
        self, store: Store, experiment: str | None, contrast: "Contrast | None"
    ) -> list["Headline"]:
        if not titrated_models(store, experiment):
            return []
        from squidtui.studies.titration.sections import headline, load_titrations

        return [*map(headline, load_titrations(store, experiment, contrast))]

    def details(self, store: Store, experiment: str | None, contrast: "Contrast | None") -> Iterator[Block]:
        from squidtui.studies.titration.sections import load_titrations, summaries

        return summaries(load_titrations(store, experiment, contrast))

    def report(self, store: Store, experiment: str | None, contrast: "Contrast | None") -> ReportParts:
        from squidtui.studies.titration.sections import report_parts

        return report_parts(store, experiment, contrast)
