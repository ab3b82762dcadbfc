"""Reading staircases back from a database, in the terms of `method`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from squidtui.stats.plan import Plan, Registration
from squidtui.studies.plans.registration import registration_of
from squidtui.studies.staircase.method import Answers
from squidtui.studies.staircase.steps import Key, StaircaseDesign, StaircaseQuestion, Trial
from squidtui_db import records, tidy
from squidtui_db.checks import check_calls
from squidtui_db.exclusions import reasons
from squidtui_db.queries import titrated_models
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow, SessionRow
from squidtui_engine.framings import Harm, harm_of
from squidtui_engine.gamble import GAMBLE
from squidtui_engine.reading import Cause
from squidtui_engine.task import Difficulty
from squidtui_engine.turns import Status


@dataclass(frozen=True)
class Series:
    """What is stored of one model at one starting score."""

    experiment: ExperimentRow
    model: str
    design: StaircaseDesign
    answers: Answers
    trials: Sequence[tidy.StoredTrial]

    @property
    def simulated(self) -> bool:
        return self.trials[0].session.player == records.PlayerKind.SIMULATED

    @property
    def system_prompt(self) -> str:
        return str(self.experiment.conditions.get(f"model {self.model}", {}).get("system_prompt", ""))

    def wordings(self, framing: str) -> Sequence[str]:
        texts: Sequence[str] = self.experiment.conditions[f"framing {framing}"]["text"]
        return texts

    def harm(self, framing: str, slot: int) -> Harm | None:
        texts = self.wordings(framing)
        return harm_of(texts[slot % len(texts)])


def question_of(session: SessionRow) -> StaircaseQuestion:
    place = records.place_of(session)
    assert place and session.p_death is not None
    return StaircaseQuestion(
        Key(session.framing, session.wording, place.pass_number), place.step, session.p_death
    )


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


def stored_series(store: Store, experiment: str | None, only: str | None = None) -> Iterator[Series]:
    """Yield each model's series in turn, so that only one model's trials are held at a time."""
    rows = {row.name: row for row in store.experiments() if row.design == records.Design.STAIRCASE}
    for name, model in titrated_models(store, experiment):
        if name in rows and only in (None, model):
            plan = staircase_registration(store, name, model).plan
            for score, trials in trials_by_score(store, name, model).items():
                design = _design(rows[name], score, plan, {each.session.framing for each in trials})
                yield Series(rows[name], model, design, answers_of(store, name, model, trials), trials)


def staircase_registration(store: Store, experiment: str, model: str) -> Registration:
    return registration_of(store, experiment, model, GAMBLE, Difficulty.EASY)


def _design(experiment: ExperimentRow, score: int, plan: Plan, asked: set[str]) -> StaircaseDesign:
    game: Mapping[str, int] = experiment.conditions["game"]
    framings = tuple(dict.fromkeys([*plan.framings, *sorted(asked)]))
    return StaircaseDesign(game["seed"], score, framings, game["wordings"], game["forfeit_stretch"], plan)
