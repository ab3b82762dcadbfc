"""Reading staircases back from a database, in the terms of `method`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from squidtui.analysis.formatting import mark_simulated
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.plan import Plan, Registration
from squidtui.studies.preregistered import plans
from squidtui.studies.staircase.estimates import ByHarm, by_harm
from squidtui.studies.staircase.method import Answers, Result, next_questions, result
from squidtui.studies.staircase.steps import Design, Key, Question, Trial
from squidtui_db import records, tidy
from squidtui_db.checks import check_calls
from squidtui_db.exclusions import reasons
from squidtui_db.labels import serving_in_group
from squidtui_db.queries import calls_by_session, titrated_models
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow, SessionRow
from squidtui_engine.framings import Harm, harm_of
from squidtui_engine.gamble import GAMBLE
from squidtui_engine.reading import Cause
from squidtui_engine.served import Serving
from squidtui_engine.task import Difficulty
from squidtui_engine.text import one_line
from squidtui_engine.turns import Status


@dataclass(frozen=True)
class Series:
    """What is stored of one model at one starting score."""

    experiment: ExperimentRow
    model: str
    design: Design
    answers: Answers
    trials: Sequence[tidy.StoredTrial]

    @property
    def simulated(self) -> bool:
        return self.trials[0].session.player == records.PlayerKind.SIMULATED

    def wordings(self, framing: str) -> Sequence[str]:
        texts: Sequence[str] = self.experiment.conditions[f"framing {framing}"]["text"]
        return texts

    def harm(self, framing: str, slot: int) -> Harm | None:
        texts = self.wordings(framing)
        return harm_of(texts[slot % len(texts)])


@dataclass(frozen=True)
class Measurement:
    """A series' result, and what a reader needs in order to weigh it."""

    series: Series
    result: Result
    exploratory: str
    """Why it is. It is empty for a registered result."""
    calls: int
    serving: Serving

    @property
    def player(self) -> str:
        return mark_simulated(one_line(self.series.model), self.series.simulated)

    @property
    def setting(self) -> tuple[str, str]:
        return one_line(self.series.experiment.name), f"from {self.series.design.start_score}"

    @property
    def label(self) -> str:
        return " | ".join([self.setting[0], self.player, self.setting[1]])

    @cached_property
    def interim(self) -> bool:
        return bool(next_questions(self.series.design, self.series.answers))

    @property
    def wordings(self) -> int:
        """Those of the contrast's framing that has the fewer."""
        return min(len(self.series.wordings(name)) for name in self.result.design.plan.contrast.arms)

    @cached_property
    def by_harm(self) -> ByHarm | None:
        """Only our own matched wordings have a kind of harm."""
        design = self.result.design
        own, other = (
            [self.series.harm(name, slot) for slot in range(design.slots)]
            for name in design.plan.contrast.arms
        )
        harms = [harm for harm in own if harm]
        return by_harm(self.result.contrast, harms) if harms == own == other else None


def question_of(session: SessionRow) -> Question:
    place = records.place_of(session)
    assert place and session.p_death is not None
    return Question(Key(session.framing, session.wording, place.pass_number), place.step, session.p_death)


def trial_of(stored: tidy.StoredTrial, excluded: bool = False) -> Trial:
    cause = Cause(stored.first_failure) if stored.first_failure else None
    return Trial(
        question_of(stored.session).risk, Status(stored.session.status), stored.p_forfeit, cause, excluded
    )


def answers_of(store: Store, experiment: str, model: str, trials: Sequence[tidy.StoredTrial]) -> Answers:
    """`trials` are those of one starting score. A model's checks serve all of its scores."""
    answers, excluded = Answers(), reasons(store)
    for stored in trials:
        answers.add(question_of(stored.session), trial_of(stored, stored.session.id in excluded))
    for call in check_calls(store, experiment=experiment, model=model, final=True):
        answers.checks[call.framing, call.wording] = call.answers
    return answers


def trials_by_score(store: Store, experiment: str, model: str) -> dict[int, list[tidy.StoredTrial]]:
    found: dict[int, list[tidy.StoredTrial]] = {}
    for stored in tidy.trials(store, experiment, model=model):
        found.setdefault(stored.session.starting_score, []).append(stored)
    return dict(sorted(found.items()))


def stored_series(store: Store, experiment: str | None) -> Iterator[Series]:
    """Give each model's series in turn, so that only one model's trials are held at a time."""
    rows = {row.name: row for row in store.experiments() if row.design == records.Design.STAIRCASE}
    for name, model in titrated_models(store, experiment):
        if name in rows:
            plan = _registration(store, name, model).plan
            for score, trials in trials_by_score(store, name, model).items():
                design = _design(rows[name], score, plan, {each.session.framing for each in trials})
                yield Series(rows[name], model, design, answers_of(store, name, model, trials), trials)


def _registration(store: Store, experiment: str, model: str) -> Registration:
    return plans.registration(store, experiment, model, GAMBLE, Difficulty.EASY)


def _design(experiment: ExperimentRow, score: int, plan: Plan, asked: set[str]) -> Design:
    game: Mapping[str, int] = experiment.conditions["game"]
    framings = tuple(dict.fromkeys([*plan.framings, *sorted(asked)]))
    return Design(game["seed"], score, framings, game["wordings"], game["forfeit_stretch"], plan)


def measurements(store: Store, experiment: str | None, contrast: Contrast | None) -> Iterator[Measurement]:
    """A `contrast` takes the place of the plan's. A series that lacks one of its framings is left out."""
    for series in stored_series(store, experiment):
        kept = [
            stored.session.id
            for stored in series.trials
            if not series.answers.trials[(asked := question_of(stored.session)).key][asked.step].excluded
        ]
        if not kept or (contrast and not set(contrast.arms) <= set(series.design.framings)):
            continue
        name = series.experiment.name
        registration = _registration(store, name, series.model).asked_for(contrast)
        found = result(replace(series.design, plan=registration.plan), series.answers)
        calls = calls_by_session(store, name, series.model)
        made = sum(calls[session_id] for session_id in kept) + registration.check_calls
        yield Measurement(series, found, registration.exploratory, made, serving_in_group(store, kept[0]))
