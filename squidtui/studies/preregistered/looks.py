"""Running a model a block at a time, and stopping each group once its answer is settled.

A look sees only whole blocks and is stored, so the same replies give the same stop however they arrived.
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Protocol

from squidtui.analysis.inputs.plan import Look, Registration
from squidtui.grid.schema import Grid
from squidtui.runner.experiment_run import Executor
from squidtui.runner.run import Run
from squidtui.runner.scheduler import ModelScheduler
from squidtui.studies.preregistered.plans import Sample, look_seeds, registration, store_plan
from squidtui_db import plans
from squidtui_db.exclusions import any_excluded
from squidtui_db.plans import LookRow, PlanRow
from squidtui_db.store import Store
from squidtui_engine.setup import Setup

Level = tuple[str, str]
"""A task and a difficulty. With a model, they name a group."""


class Design(Protocol):
    """What the looks need of one model's sessions."""

    sample: Sample
    most_sessions: int

    def checks(self) -> Sequence[Setup]: ...

    async def play(self, last_seeds: Mapping[Level, int]) -> None:
        """Play each group up to its seed."""

    def judge(self, store: Store, level: Level, registration: Registration) -> tuple[str, bool]:
        """Give a group's verdict, and whether it is settled."""


async def run_by_plan(
    grid: Grid, run: Run, executor: Executor, scheduler: ModelScheduler, design: Design
) -> None:
    store, model, progress = run.journal.store, scheduler.spec.title, scheduler.progress
    await run.journal.call(lambda: store_plan(store, grid, model, design.sample))
    history = await run.journal.call(lambda: plans.plans_of(store, grid.name, model))
    if grid.plan.checks:
        progress.stage = "checks"
        await executor.check(scheduler, design.checks())
        if progress.done < progress.total:
            progress.done, progress.total = 0, design.most_sessions
            return
    levels = [
        (task, str(difficulty)) for task, difficulty in product(grid.factors.task, grid.factors.difficulty)
    ]
    planned = look_seeds(history)
    looks = {seed: number for number, seed in enumerate(planned or [grid.seed + design.sample.seeds - 1], 1)}
    last_look = max(looks.values())
    taken = await run.journal.call(lambda: plans.looks_under(store, history[-1]))
    stops = {(look.task, look.difficulty): look for look in taken if look.stopped}
    for last_seed, number in looks.items():
        progress.stage = f"look {number} of {last_look}" if last_look > 1 else ""
        await design.play(
            {level: stops[level].last_seed if level in stops else last_seed for level in levels}
        )
        if progress.done < progress.total:
            progress.total = max(design.most_sessions, progress.total)
            return
        seen = {(look.task, look.difficulty) for look in taken if look.last_seed == last_seed}
        for level in (level for level in levels if number < last_look and level not in {*stops, *seen}):
            look = await asyncio.to_thread(_take_look, store, history[-1], design, level, number, last_seed)
            await run.journal.call(partial(plans.save_look, store, look))
            if look.stopped:
                stops[level] = look
        if len(stops) == len(levels):
            break
    progress.stage, progress.interim = "", ()
    progress.notes = [_stop_note(look, last_look, len(levels) > 1) for look in stops.values()]


def _take_look(
    store: Store, plan: PlanRow, design: Design, level: Level, number: int, last_seed: int
) -> LookRow:
    look = Look(number, last_seed)
    with store.snapshot() as view:
        standing = replace(registration(view, plan.experiment, plan.model, *level), look=look)
        excluded = any_excluded(view, plan.experiment, plan.model)
        verdict, settled = design.judge(view, level, standing)
    return LookRow(
        experiment=plan.experiment,
        model=plan.model,
        task=level[0],
        difficulty=level[1],
        plan_hash=plan.hash,
        last_seed=last_seed,
        number=look.number,
        verdict=verdict,
        partial=excluded,
        stopped=settled,
    )


def _stop_note(look: LookRow, looks: int, name_level: bool) -> str:
    subject = f"On {look.task} {look.difficulty} it" if name_level else "It"
    return (
        f"{subject} stopped at look {look.number} of {looks}, where its answer was settled: {look.verdict}."
    )
