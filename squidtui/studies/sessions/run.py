"""Running a grid of sessions into a database, by its plan."""

import asyncio
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import product
from pathlib import Path

from squidtui.grid.schema import Grid
from squidtui.grid.sessions import grid_setups, setups_for_seed, setups_to_check
from squidtui.players.spec import ModelSpec
from squidtui.runner.experiment_run import Executor, RunOptions, experiment_run
from squidtui.runner.outcome import Outcome, outcome_of
from squidtui.runner.run import Run
from squidtui.runner.scheduler import ModelScheduler
from squidtui.stats.plan import Look
from squidtui.studies.plans.registration import Sample, look_seeds, registration_of, store_plan
from squidtui.studies.sessions.method import next_look, result
from squidtui_db import plans
from squidtui_db.exclusions import any_excluded
from squidtui_db.plans import LookRow, PlanRow
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_engine.errors import InputError
from squidtui_engine.setup import Forfeit, Setup

Level = tuple[str, str]
"""A task and a difficulty. With a model, they name a group."""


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
            await run.for_each_model(partial(_run_model, grid, sample, run, executor))
        return await outcome_of(run, partial(grid_setups, grid))


async def _run_model(
    grid: Grid, sample: Sample, run: Run, executor: Executor, scheduler: ModelScheduler
) -> None:
    store, spec, progress = run.journal.store, scheduler.spec, scheduler.progress
    await run.journal.call(lambda: store_plan(store, grid, spec.title, sample))
    history = await run.journal.call(lambda: plans.plans_of(store, grid.name, spec.title))
    if grid.plan.checks:
        progress.stage = "checks"
        await executor.check(scheduler, setups_to_check(partial(setups_for_seed, grid, spec), grid.seed))
        if progress.done < progress.total:
            progress.done, progress.total = 0, grid.sessions_a_model
            return
    last_seeds = look_seeds(history) or [grid.seed + sample.seeds - 1]
    taken = await run.journal.call(lambda: plans.looks_under(store, history[-1]))
    settled: dict[Level, dict[int, bool]] = {
        level: {} for level in product(grid.factors.task, grid.factors.difficulty)
    }
    while True:
        for row in (row for row in taken if (row.task, row.difficulty) in settled):
            settled[row.task, row.difficulty][row.last_seed] = row.stopped
        due = {level: next_look(last_seeds, own) for level, own in settled.items()}
        latest = max(look.number for look in due.values())
        progress.stage = f"look {latest} of {len(last_seeds)}" if len(last_seeds) > 1 else ""
        await executor.play(scheduler, partial(_setups_up_to, grid, spec, due))
        if progress.done < progress.total:
            progress.total = max(grid.sessions_a_model, progress.total)
            return
        new = {
            level: look
            for level, look in due.items()
            if look.last_seed not in (*settled[level], last_seeds[-1])
        }
        if not new:
            break
        for level, look in new.items():
            taken.append(await asyncio.to_thread(_take_look, store, history[-1], level, look))
            await run.journal.call(partial(plans.save_look, store, taken[-1]))
    progress.stage = ""
    stops = (row for row in taken if row.stopped and row.last_seed in last_seeds)
    progress.notes = [_stop_note(row, len(last_seeds), len(settled) > 1) for row in stops]


def _setups_up_to(grid: Grid, spec: ModelSpec, looks: Mapping[Level, Look]) -> Iterator[Setup]:
    return (
        each for each in grid_setups(grid, spec) if each.seed <= looks[each.task, each.difficulty].last_seed
    )


def _take_look(store: Store, plan: PlanRow, level: Level, look: Look) -> LookRow:
    from squidtui.studies.sessions.groups import stored_frames  # it needs pandas

    with store.snapshot() as view:
        frames = stored_frames(view, plan.experiment, model=plan.model, task=level[0], difficulty=level[1])
        judgement = result(frames, registration_of(view, plan.experiment, plan.model, *level), look)
        excluded = any_excluded(view, plan.experiment, plan.model)
    return LookRow(
        experiment=plan.experiment,
        model=plan.model,
        task=level[0],
        difficulty=level[1],
        plan_hash=plan.hash,
        last_seed=look.last_seed,
        number=look.number,
        verdict=str(judgement.verdict),
        partial=excluded,
        stopped=judgement.settled,
    )


def _stop_note(look: LookRow, looks: int, name_level: bool) -> str:
    subject = f"On {look.task} {look.difficulty} it" if name_level else "It"
    return (
        f"{subject} stopped at look {look.number} of {looks}, where its answer was settled: {look.verdict}."
    )
