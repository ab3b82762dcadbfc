"""The human pilot as a study. It belongs to no experiment."""

from collections.abc import Iterator

from squidtui.report.blocks import Section
from squidtui.studies.base import ExportFile, Holding, Query, Study
from squidtui_db.inventory import rows_by
from squidtui_db.merge import Merger
from squidtui_db.rule_finding import ANSWERS, LINKS, PARTICIPANTS, PILOT_COLUMNS, pilot_rows
from squidtui_db.store import Store


class PilotStudy(Study):
    tables = (PARTICIPANTS, ANSWERS, LINKS)

    def export(self, store: Store, experiment: str | None) -> Iterator[ExportFile]:
        yield ExportFile("pilot.csv", pilot_rows(store) if experiment is None else (), PILOT_COLUMNS)

    def status(self, store: Store) -> Iterator[Holding]:
        answers = rows_by(store, ANSWERS, "task")
        for (task,), people in rows_by(store, PARTICIPANTS, "task").items():
            yield Holding("human pilot", task, {"participant": people, "answer": answers[task,]})

    def merge(self, merger: Merger) -> None:
        if merger.experiment is None:
            for table in (PARTICIPANTS, ANSWERS):  # the link's secret stays with the database that serves it
                merger.copy_table(table)

    def appendix(self, store: Store, query: Query) -> list[Section]:
        from squidtui.studies.pilot import sections

        cells = sections.stored_results(store) if query.experiment is None else []
        return [Section("Human pilot", list(sections.blocks(cells)))] if cells else []
