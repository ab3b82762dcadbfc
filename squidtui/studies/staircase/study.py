"""Titrations as a study. Their trials are stored as sessions, which replay and merge like any other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from squidtui.grid.titration import SUFFIX
from squidtui.studies.base import Advice, ExportFile, Query, Study, Verification
from squidtui.studies.plans.registration import plan_of
from squidtui.studies.staircase import tables
from squidtui.studies.staircase.method import Answers, next_questions
from squidtui.studies.staircase.steps import StaircaseQuestion, setup_of
from squidtui.studies.staircase.stored import Series, question_of, stored_series
from squidtui_db import records
from squidtui_db.plans import plans_of
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow, SessionRow
from squidtui_db.titration import STATES

if TYPE_CHECKING:
    from squidtui.report.result import GroupResult

_OLDER_KIND = "It is a titration of the older kind, to which no call is added. `squidtui analyze` shows it."


class StaircaseStudy(Study):
    tables = (STATES,)

    def export(self, store: Store, experiment: str | None) -> Iterator[ExportFile]:
        yield ExportFile("titration.csv", tables.trial_rows(store, experiment), tables.TRIAL_COLUMNS)
        yield ExportFile("staircases.csv", tables.staircase_rows(store, experiment), tables.STAIRCASE_COLUMNS)
        yield ExportFile("staircase_checks.csv", tables.check_rows(store, experiment), tables.CHECK_COLUMNS)

    def verify(self, store: Store, experiment: str | None) -> Verification:
        return Verification(
            problems=[line for each in stored_series(store, experiment) for line in _problems(store, each)]
        )

    def how_to_continue(self, experiment: ExperimentRow) -> Advice | None:
        if experiment.design == records.Design.SCRIPTED_TITRATION:
            return Advice(None, _OLDER_KIND)
        if experiment.design != records.Design.STAIRCASE:
            return None
        name = experiment.name.removesuffix(SUFFIX)
        if name.startswith("standard-"):
            return Advice("squidtui measure --model NAME", "Add the options that it began with.")
        return Advice(
            "squidtui titrate GRID", f'GRID is your file with name = "{name}". Its path was not stored.'
        )

    def results(self, store: Store, query: Query) -> Sequence["GroupResult"]:
        from squidtui.studies.staircase import measurement, scripted

        return [*measurement.measurements(store, query), *scripted.results(store, query)]


def _problems(store: Store, series: Series) -> Iterator[str]:
    """Ask the study again from its start, under each of the model's plans, with the stored answers."""
    stored = {question_of(each.session)[:2]: each.session for each in series.trials}
    given, replayed = series.answers.as_given(), Answers(checks=series.answers.checks)
    for plan in plans_of(store, series.experiment.name, series.model):
        design = replace(series.design, plan=plan_of(plan.analysis))
        while due := [
            each for each in next_questions(design, replayed) if not each.is_check and each[:2] in stored
        ]:
            for question in due:
                session = stored.pop(question[:2])
                replayed.add(question, given.trials[question.key][question.step])
                yield from (f"trial {session.id}: {line}" for line in _differences(series, question, session))
    for session in stored.values():
        yield f"trial {session.id}: the earlier replies of {series.model} do not lead to it"


def _differences(series: Series, question: StaircaseQuestion, session: SessionRow) -> Iterator[str]:
    setup = setup_of(
        series.design,
        question,
        series.wordings(question.key.framing),
        session.constrained,
        series.system_prompt,
    )
    for column, value in records.session_record(records.identity_of(session), setup).items():
        if (found := getattr(session, column)) != value:
            yield f"its {column} is stored as {found!r}, but the earlier replies lead to {value!r}"
