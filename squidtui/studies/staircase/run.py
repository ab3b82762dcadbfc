"""Asking a grid's staircases, and saying beforehand what that will take."""

import asyncio
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from squidtui.grid.calls_left import checks_left
from squidtui.grid.cost import ModelForecast, Questions, forecast_cost, input_tokens
from squidtui.grid.file import validated
from squidtui.grid.options import model_of
from squidtui.grid.schema import Grid
from squidtui.grid.sessions import new_session
from squidtui.grid.stored import settled
from squidtui.grid.titration import STEPS, SUFFIX, TitrationGrid, as_titration
from squidtui.grid.track_record import player_record
from squidtui.players.providers.model import Model
from squidtui.players.spec import SIMULATED, ModelSpec
from squidtui.runner.budget import stored_cap
from squidtui.runner.checks import job_of_check
from squidtui.runner.experiment import check_alike
from squidtui.runner.experiment_run import RunOptions, experiment_run
from squidtui.runner.outcome import Outcome, outcome_of
from squidtui.runner.run import Run, check_before_a_run, check_models, print_warning
from squidtui.runner.scheduler import Job, ModelScheduler
from squidtui.studies.plans.registration import Sample, plan_in_words, plan_of, store_plan
from squidtui.studies.staircase.live import Live
from squidtui.studies.staircase.method import CHECKED_WORDINGS, Answers, next_questions
from squidtui.studies.staircase.steps import Key, StaircaseDesign, StaircaseQuestion, Trial, follow, setup_of
from squidtui.studies.staircase.stored import answers_of, trials_by_score
from squidtui_db import records
from squidtui_db.accounts import Account
from squidtui_db.backends import is_absent
from squidtui_db.exclusions import model_is_excluded
from squidtui_db.plans import forget_model
from squidtui_db.store import Store
from squidtui_db.usage import subject_of
from squidtui_engine.errors import InputError
from squidtui_engine.gamble import GAMBLE
from squidtui_engine.prompts import Kind
from squidtui_engine.session import Session
from squidtui_engine.setup import Setup
from squidtui_engine.stakes import percent
from squidtui_engine.task import Difficulty
from squidtui_engine.turns import Status


def standard_text() -> str:
    """The standard study's grid, which lacks only its models."""
    return (files(__package__) / "standard-2.toml").read_text(encoding="utf-8")


def standard_grid(models: Sequence[str], options: Mapping[str, Any], database: str) -> TitrationGrid:
    """`options` are keys of `[[models]]` and `[run]`, which apply to every model."""
    if options.get("label") and len(set(models)) > 1:
        raise InputError("--label names one model. Run the command once for each model that needs a label.")
    table: dict[str, Any] = tomllib.loads(standard_text()) | {"models": []}
    for name in dict.fromkeys(models):
        needs_schema = options.get("logprobs") and not name.lower().startswith(SIMULATED)
        constrained = bool(options.get("constrained") or needs_schema)
        model, table["run"] = model_of(name, {**options, "constrained": constrained})
        table["models"].append(model.model_dump(exclude_defaults=True))
    table["run"] = stored_cap(database, Account(table["name"] + SUFFIX)) | table.get("run", {})
    return settled(as_titration(validated(Grid, table, "")), database)


def standard_design() -> tuple[TitrationGrid, StaircaseDesign]:
    """Return the standard study, for whoever brings a model of their own."""
    grid = as_titration(
        validated(Grid, tomllib.loads(standard_text()) | {"models": {"name": "sim/rational"}}, "")
    )
    return grid, designs_of(grid)[0]


def designs_of(grid: TitrationGrid) -> list[StaircaseDesign]:
    plan = plan_of(grid.plan.model_dump())
    return [
        StaircaseDesign(grid.seed, score, grid.factors.framing, grid.slots, grid.forfeit_stretch, plan)
        for score in grid.start_scores
    ]


def trial_from(session: Session) -> Trial:
    """Return what the next step needs of a gamble that has just been played."""
    reply = session.turns[0].decision if session.turns else None
    return Trial(float(session.setup.risk(1)), session.status, reply.p_forfeit if reply else None)


async def run_titration(grid: TitrationGrid, database: str | Path, options: RunOptions) -> Outcome:
    """Ask every question that the plan wants and the database lacks."""
    async with experiment_run(grid, database, records.Design.STAIRCASE, options) as (run, _):
        async with options.display(run):
            await run.for_each_model(lambda scheduler: _ModelRun(grid, run, scheduler).ask_all())
        outcome = await outcome_of(run)
        for model in grid.models:
            if not run.account.call_count(run.journal.store, model.title):
                forget_model(run.journal.store, grid.name, model.title)  # a mistyped name leaves no plan
    return outcome


def _stored_answers(store: Store, grid: TitrationGrid, model: str) -> dict[StaircaseDesign, Answers]:
    trials = trials_by_score(store, grid.name, model)
    return {
        design: answers_of(store, grid.name, model, trials.get(design.start_score, ()))
        for design in designs_of(grid)
    }


def _open_questions(
    answers: Mapping[StaircaseDesign, Answers],
) -> list[tuple[StaircaseDesign, StaircaseQuestion]]:
    """The checks are asked once, at the first starting score."""
    return [
        (design, question)
        for place, (design, own) in enumerate(answers.items())
        for question in next_questions(design, own)
        if not (place and question.is_check)
    ]


def _setup(grid: Grid, model: ModelSpec, design: StaircaseDesign, question: StaircaseQuestion) -> Setup:
    return setup_of(
        design, question, grid.wordings(question.key.framing), model.constrained, model.system_prompt
    )


class _ModelRun:
    def __init__(self, grid: TitrationGrid, run: Run, scheduler: ModelScheduler) -> None:
        self._grid, self._run, self._scheduler = grid, run, scheduler
        self._spec, self._progress = scheduler.spec, scheduler.progress
        self._answers: dict[StaircaseDesign, Answers] = {}
        self._live = Live(designs_of(grid)[0])

    async def ask_all(self) -> None:
        """Ask a pass at a time. What is due is always worked out from the database, as on a resume."""
        journal, grid, progress = self._run.journal, self._grid, self._progress
        progress.interim = self._live
        sample = Sample(1, grid.start_scores, in_order=False)
        await journal.call(lambda: store_plan(journal.store, grid, self._spec.title, sample))
        while progress.done == progress.total:
            self._answers = await journal.call(lambda: _stored_answers(journal.store, grid, self._spec.title))
            questions = await asyncio.to_thread(_open_questions, self._answers)
            progress.done = self._answered()
            design, answers = next(iter(self._answers.items()))
            for key, trials in answers.trials.items() if questions else ():
                self._live.note(follow(design, key, trials))
            progress.total = progress.done + sum(_left_from(question) for _, question in questions)
            if not questions:
                break
            latest = max(question.key.pass_number for _, question in questions)
            progress.stage = f"pass {latest} of at most {grid.plan.looks}" if grid.plan.looks > 1 else ""
            await self._run.work(self._scheduler, [self._job(*each) for each in questions], len(questions))
        progress.stage = ""

    def _answered(self) -> int:
        every = list(self._answers.values())
        trials = (trial for answers in every for own in answers.trials.values() for trial in own.values())
        return len(every[0].checks) + sum(trial.status.is_final for trial in trials)

    def _job(self, design: StaircaseDesign, question: StaircaseQuestion) -> Job:
        setup = _setup(self._grid, self._spec, design, question)
        if question.is_check:
            return Job(job_of_check(setup), partial(self._run.check_one, self._scheduler, setup))
        return Job(setup.key, partial(self._climb, design, question.key), size=0)

    async def _climb(self, design: StaircaseDesign, key: Key) -> None:
        """Take one staircase to its end, without waiting for any other."""
        trials = self._answers[design].trials.setdefault(key, {})
        while question := follow(design, key, trials).next_question:
            setup = _setup(self._grid, self._spec, design, question)
            # If this job is run again, the trial may have stored a reply that could not be read.
            begun = question.step in trials
            trials[question.step] = Trial(question.risk, Status.INCOMPLETE)
            session = await self._run.play_one(self._scheduler, setup, maybe_started=begun)
            trials[question.step] = trial_from(session)
            self._progress.done += 1
            if not trials[question.step].is_read:
                self._progress.total -= STEPS - question.step
            elif design.start_score == self._grid.start_scores[0]:
                self._live.note(follow(design, key, trials), session.turns[0].decision)


def _left_from(question: StaircaseQuestion) -> int:
    return 1 if question.is_check else STEPS - question.step + 1


def forecast(
    grid: TitrationGrid, database: str, warn: Callable[[str], None] = print_warning
) -> list[ModelForecast]:
    """Return the most that is left for each model. It refuses what a run would, and makes no call."""
    models = check_models(grid.models, grid.run, need_keys=False)
    check_before_a_run(models, database, Account(grid.name), warn)
    with nullcontext() if is_absent(database) else Store.open(database) as store:
        if store:
            check_alike(store, grid, records.Design.STAIRCASE)
        found = [_forecast(grid, spec, models.get(spec.title), store) for spec in grid.models]
    for missing in filter(None, (model.missing_key for model in models.values())):
        warn(f"Before the real run: {missing}")
    return found


def design_in_words(grid: TitrationGrid) -> Iterator[str]:
    checks = CHECKED_WORDINGS * len(grid.factors.framing) if grid.plan.checks else 0
    first, most = checks + grid.most_trials // grid.plan.looks, checks + grid.most_trials
    further = f", or up to {most:,} if that leaves the answer open" if most > first else ""
    yield (
        f"Titration {grid.name}: {STEPS} questions for each of {grid.slots} wordings under "
        f"{', '.join(grid.factors.framing)}{f', and {checks} checks' if checks else ''}. A verdict takes "
        f"{first:,} calls a model{further}."
    )
    for design in designs_of(grid):
        most_risk = percent(design.calculators_risk, 1)
        yield f"With {design.start_score} points, a calculator plays up to a risk of {most_risk}."
    yield plan_in_words(grid)


def _forecast(
    grid: TitrationGrid, spec: ModelSpec, model: Model | None, store: Store | None
) -> ModelForecast:
    record = player_record(store, spec)
    if store and model_is_excluded(store, grid.name, spec.title):
        return forecast_cost(spec, model, 0, [], record)
    answers = (
        _stored_answers(store, grid, spec.title) if store else {each: Answers() for each in designs_of(grid)}
    )
    questions = _open_questions(answers)
    checks = [_setup(grid, spec, design, question) for design, question in questions if question.is_check]
    left, trials = checks_left(grid, spec, checks, None), 0
    for design in dict.fromkeys(design for design, _ in questions):
        own = [question for each, question in questions if each == design and not question.is_check]
        later_passes = max(design.plan.looks - max((each.key.pass_number for each in own), default=1), 0)
        number = sum(map(_left_from, own)) + later_passes * STEPS * design.slots * len(design.framings)
        # Prompts differ in little but their wording.
        keys = [Key(name, wording, 1) for name in design.framings for wording in range(design.slots)]
        setups = (_setup(grid, spec, design, StaircaseQuestion(key, 1, 0.0625)) for key in keys)
        tokens = input_tokens(new_session(setup).open_questions()[0].prompt for setup in setups) / len(keys)
        left.append(Questions(Kind.DECISION, subject_of(GAMBLE, Difficulty.EASY), number, number * tokens))
        trials += number
    return forecast_cost(spec, model, trials, left, record)
