"""`batch --distributed`: queueing a grid's sessions, and following them until none is open."""

import asyncio
from contextlib import nullcontext
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING

from squidtui.grid.conditions import task_conditions
from squidtui.grid.schema import Grid
from squidtui.grid.sessions import grid_setups, identify
from squidtui.runner.cluster.worker import GIVEN_UP
from squidtui.runner.experiment import join_experiment
from squidtui.runner.experiment_run import Display
from squidtui.runner.outcome import Outcome, outcome_of
from squidtui.runner.run import Run, check_models, exclusive, open_run, release_held
from squidtui.runner.scheduler import troubled_last
from squidtui_db import queue, records
from squidtui_db.accounts import Account
from squidtui_db.journal import Journal
from squidtui_db.queries import call_counts, last_failure, started_sessions, status_counts
from squidtui_db.store import Store
from squidtui_db.troubles import failures_by_job

if TYPE_CHECKING:
    from procrastinate import App

_POLL_SECONDS = 0.5
_JOBS_A_STATEMENT = 500


async def run_distributed(
    grid: Grid, database: str, display: Display = nullcontext, release: bool = False
) -> Outcome:
    """`database` must be PostgreSQL. The keys are the workers' own, so none is needed here."""
    models = check_models(grid.models, grid.run, need_keys=False)
    with Store.open(database, create=True) as store, exclusive(store, Account(grid.name)):
        async with (
            queue.open_queue(store) as app,
            Journal(store) as journal,
            open_run(journal, Account(grid.name), grid.models, models, grid.run) as run,
        ):
            join_experiment(store, grid)
            if release:
                release_held(store, run.account, calls_in_flight=bool(queue.open_jobs(store, grid.name)))
            submission = Submission(app, run, grid)
            async with display(run):
                await submission.enqueue()
                await submission.follow()
            return await outcome_of(run)


class Submission:
    def __init__(self, app: "App", run: Run, grid: Grid) -> None:
        self._app = app
        self._run = run
        self._grid = grid
        self._store = run.journal.store
        self._calls_before = call_counts(self._store, grid.name)
        self._planned = {
            spec.title: {identify(grid.name, spec, setup).id for setup in grid_setups(grid, spec)}
            for spec in grid.models
        }

    async def enqueue(self) -> None:
        """Queue what is not finished. Jobs left by an earlier submission are replaced: the cap may be new."""
        await self._withdraw(queue.open_jobs(self._store, self._grid.name))
        under_way = {job.session_id for job in queue.open_jobs(self._store, self._grid.name)}
        finished = self._count()
        for scheduler in self._run.schedulers:
            scheduler.halt_if_unreadable()
            entry = scheduler.spec.model_dump(mode="json")
            failures = failures_by_job(self._store, self._run.account, scheduler.spec.title)
            jobs = (
                self._app.configure_task(
                    queue.TASK,
                    queue=queue.queue_name(identity.model),
                    lock=identity.id,
                    queueing_lock=identity.id,
                ).make_new_job(
                    session=records.session_record(identity, setup),
                    framing=setup.framing.template,
                    prompts={**task_conditions(setup)},
                    model=entry,
                    settings=self._grid.run.model_dump(mode="json"),
                )
                for setup in troubled_last(
                    grid_setups(self._grid, scheduler.spec), attrgetter("key"), failures
                )
                if (identity := identify(self._grid.name, scheduler.spec, setup)).id not in finished
                and identity.id not in under_way
            )
            while not scheduler.stop.reason and (some := list(islice(jobs, _JOBS_A_STATEMENT))):
                await self._app.job_manager.batch_defer_jobs_async(some)

    async def follow(self) -> None:
        """Once a model is stopped, its waiting sessions are withdrawn and those under way play on."""
        schedulers = {scheduler.spec.title: scheduler for scheduler in self._run.schedulers}
        while True:
            jobs = await self._run.journal.call(lambda: queue.open_jobs(self._store, self._grid.name))
            await self._run.journal.call(self._count)
            jobs = [job for job in jobs if job.model in schedulers]
            for title, scheduler in schedulers.items():
                scheduler.halt_if_unreadable(sum(job.under_way for job in jobs if job.model == title))
            await self._withdraw([job for job in jobs if schedulers[job.model].stop.reason])
            if not jobs:
                break
            if any(
                scheduler.stop.reason for scheduler in schedulers.values()
            ):  # no worker may be left to do it
                await queue.recover_stalled(self._app, queue.STALLED_SECONDS)
            await asyncio.sleep(_POLL_SECONDS)
        for scheduler in schedulers.values():
            if scheduler.progress.done < scheduler.progress.total:
                why = last_failure(
                    self._store, self._grid.name, scheduler.spec.title, GIVEN_UP, self._run.began
                )
                scheduler.stop.set(why or "a worker gave some sessions up")

    async def _withdraw(self, jobs: list[queue.OpenJob]) -> None:
        for job in jobs:
            if not job.under_way:
                await queue.reconnecting(
                    partial(self._app.job_manager.cancel_job_by_id_async, job.id, delete_job=True)
                )

    def _count(self) -> set[str]:
        """Bring each model's progress up to date, and give the ids of the finished sessions."""
        with self._store.snapshot() as store:
            name = self._grid.name
            finished = {session_id for session_id, done in started_sessions(store, name).items() if done}
            calls = call_counts(store, name) - self._calls_before
            for scheduler in self._run.schedulers:
                title, progress = scheduler.spec.title, scheduler.progress
                progress.total, progress.done = (
                    len(self._planned[title]),
                    len(self._planned[title] & finished),
                )
                progress.statuses = status_counts(store, name, title, finished_only=True)
                progress.calls = calls[title]
        return finished
