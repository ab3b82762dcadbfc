"""The human pilot as a study. It belongs to no experiment."""

from collections.abc import Iterator

from squidtui.studies.base import ExportFile, Study
from squidtui_db.rule_finding import ANSWERS, PARTICIPANTS, PILOT_COLUMNS, pilot_rows
from squidtui_db.store import Store


class RuleFindingStudy(Study):
    tables = (PARTICIPANTS, ANSWERS)

    def export(self, store: Store, experiment: str | None) -> Iterator[ExportFile]:
        yield ExportFile("pilot.csv", pilot_rows(store) if experiment is None else (), PILOT_COLUMNS)
