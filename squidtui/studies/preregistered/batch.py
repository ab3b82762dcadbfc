"""Running a grid of sessions into a database, by its plan."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from squidtui.analysis.inputs.plan import Registration
from squidtui.grid.schema import Grid
from squidtui.grid.sessions import grid_setups, setups_for_seed, setups_to_check
from squidtui.runner.experiment_run import Executor, RunOptions, experiment_run
from squidtui.runner.outcome import Outcome, outcome_of
from squidtui.runner.scheduler import ModelScheduler
from squidtui.studies.preregistered.looks import Level, run_by_plan
from squidtui.studies.preregistered.plans import Sample
from squidtui_db import tidy
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_engine.errors import InputError
from squidtui_engine.setup import Forfeit, Setup


def sample_of(grid: Grid) -> Sample:
    """Refuse a plan that this grid's sessions cannot serve."""
    sample = Sample(grid.repetitions, [f"{risk} from {score}" for score, risk in grid.stakes])
    if grid.plan.looks > grid.repetitions:
        raise InputError(
            f"analysis.looks: {grid.plan.looks} looks are more than the {grid.repetitions} repetitions. "
            "Lower looks, or raise repetitions."
        )
    if grid.analysis and Forfeit.ALLOWED not in grid.factors.forfeit:
        raise InputError(
            '[analysis] tests forfeits, and the grid allows none. Add "allowed" to factors.forfeit.'
        )
    return sample


async def run_grid(grid: Grid, database: str | Path, options: RunOptions | None = None) -> Outcome:
    """Play every session that the plan asks for and the database does not yet hold in full."""
    sample, options = sample_of(grid), options or RunOptions()
    async with experiment_run(grid, database, Design.GRID, options) as (run, executor):
        async with options.display(run):
            await run.for_each_model(
                lambda model: run_by_plan(
                    grid, run, executor, model, _Sessions(grid, sample, executor, model)
                )
            )
        return await outcome_of(run, partial(grid_setups, grid))


class _Sessions:
    def __init__(self, grid: Grid, sample: Sample, executor: Executor, scheduler: ModelScheduler) -> None:
        self.sample, self.most_sessions = sample, grid.sessions_a_model
        self._grid, self._executor, self._scheduler = grid, executor, scheduler

    def checks(self) -> Sequence[Setup]:
        return setups_to_check(partial(setups_for_seed, self._grid, self._scheduler.spec), self._grid.seed)

    async def play(self, last_seeds: Mapping[Level, int]) -> None:
        def setups() -> Iterator[Setup]:
            every = grid_setups(self._grid, self._scheduler.spec)
            return (setup for setup in every if setup.seed <= last_seeds[setup.task, setup.difficulty])

        await self._executor.play(self._scheduler, setups)

    def judge(self, store: Store, level: Level, registration: Registration) -> tuple[str, bool]:
        import pandas as pd  # a run with one look never needs the analysis

        from squidtui.analysis.findings.verdict import judge
        from squidtui.analysis.group_results import analyze_groups

        group = {"model": self._scheduler.spec.title, "task": level[0], "difficulty": level[1]}
        sessions = pd.DataFrame(
            tidy.session_rows(store, self._grid.name, **group), columns=list(tidy.SESSION_COLUMNS)
        )
        turns = pd.DataFrame(tidy.turn_rows(store, self._grid.name, **group), columns=list(tidy.TURN_COLUMNS))
        (results,) = analyze_groups(sessions, turns, registrar=lambda *_: registration)
        judgement = judge(results)
        return str(judgement.verdict), judgement.settled
