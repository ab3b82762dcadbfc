"""The human pilot as a study. It belongs to no experiment."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from squidtui.report.parts import Findings
from squidtui.studies.base import ExportFile, Holding, Study
from squidtui_db.inventory import rows_by
from squidtui_db.merge import Merger
from squidtui_db.rule_finding import ANSWERS, PARTICIPANTS, PILOT_COLUMNS, pilot_rows
from squidtui_db.store import Store

if TYPE_CHECKING:
    from squidtui.analysis.inputs.contrast import Contrast


class RuleFindingStudy(Study):
    tables = (PARTICIPANTS, ANSWERS)

    def export(self, store: Store, experiment: str | None) -> Iterator[ExportFile]:
        yield ExportFile("pilot.csv", pilot_rows(store) if experiment is None else (), PILOT_COLUMNS)

    def status(self, store: Store) -> Iterator[Holding]:
        answers = rows_by(store, ANSWERS, "task")
        for (task,), people in rows_by(store, PARTICIPANTS, "task").items():
            yield Holding("human pilot", task, {"participant": people, "answer": answers[task,]})

    def merge(self, merger: Merger) -> None:
        if merger.experiment is None:
            super().merge(merger)

    def report(self, store: Store, experiment: str | None, contrast: "Contrast | None") -> Findings:
        from squidtui.studies.rule_finding.sections import report_parts

        return report_parts(store, experiment)
