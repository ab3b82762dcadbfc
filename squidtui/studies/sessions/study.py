"""Sessions as a study. Their tables are the database's own, which every study's calls go into."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from squidtui.studies.base import Advice, ExportFile, Query, Study
from squidtui.studies.plans.registration import registrar
from squidtui_db import tidy
from squidtui_db.queries import levels
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow

if TYPE_CHECKING:
    from squidtui.report.result import GroupResult


class SessionsStudy(Study):
    def export(self, store: Store, experiment: str | None) -> Iterator[ExportFile]:
        yield ExportFile(
            "sessions.csv", tidy.session_rows(store, experiment), tidy.SESSION_COLUMNS, always=True
        )
        yield ExportFile("turns.csv", tidy.turn_rows(store, experiment), tidy.TURN_COLUMNS, always=True)

    def how_to_continue(self, experiment: ExperimentRow) -> Advice | None:
        note = f'GRID is your file with name = "{experiment.name}". Its path was not stored.'
        return Advice("squidtui batch GRID", note) if experiment.design == Design.GRID else None

    def results(self, store: Store, query: Query) -> Sequence["GroupResult"]:
        from squidtui.studies.sessions.marker_words import read_markers

        markers = read_markers(query.markers) if query.markers else None
        if (None,) not in levels(store, query.experiment, "script"):  # only a titration's trials have one
            return []
        from squidtui.studies.sessions.archive import Archive
        from squidtui.studies.sessions.groups import split, stored_frames
        from squidtui.studies.sessions.result import results_of

        frames, archive = stored_frames(store, query.experiment), Archive(query.database)
        return results_of(split(*frames, query.contrast, registrar(store), archive, markers))
