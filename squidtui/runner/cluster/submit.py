"""`batch --distributed`: queueing sessions and checks for workers, and following them until none is open."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING

from squidtui.grid.conditions import task_conditions
from squidtui.grid.schema import RunSettings
from squidtui.grid.sessions import identify
from squidtui.runner.checks import next_attempt
from squidtui.runner.cluster.worker import GIVEN_UP
from squidtui.runner.run import Run
from squidtui.runner.scheduler import ModelScheduler, troubled_last
from squidtui_db import queue, records
from squidtui_db.queries import last_failure, session_statuses, started_sessions
from squidtui_db.troubles import failures_by_job
from squidtui_engine.errors import Problem
from squidtui_engine.setup import Setup

if TYPE_CHECKING:
    from procrastinate import App

_POLL_SECONDS = 0.5
_JOBS_A_STATEMENT = 500


class Submission:
    def __init__(self, app: "App", run: Run, settings: RunSettings) -> None:
        self._app, self._run, self._settings = app, run, settings
        self._store, self._experiment = run.journal.store, run.account.name
        self._calls_before = {
            each.spec.title: run.account.call_count(self._store, each.spec.title) for each in run.schedulers
        }

    async def play(self, scheduler: ModelScheduler, setups: Callable[[], Iterable[Setup]]) -> None:
        def finished() -> set[str]:
            return {key for key, done in started_sessions(self._store, self._experiment).items() if done}

        await self._submit(scheduler, setups, finished, check=False)

    async def check(self, scheduler: ModelScheduler, setups: Sequence[Setup]) -> None:
        def finished() -> set[str]:
            identities = ((identify(self._experiment, scheduler.spec, setup), setup) for setup in setups)
            return {
                f"check-{who.id}" for who, setup in identities if not next_attempt(self._store, who, setup)
            }

        await self._submit(scheduler, lambda: setups, finished, check=True)

    async def _submit(
        self,
        scheduler: ModelScheduler,
        setups: Callable[[], Iterable[Setup]],
        finished: Callable[[], set[str]],
        check: bool,
    ) -> None:
        """Once the model is stopped, its waiting jobs are withdrawn and those under way go on."""
        spec, progress, call = scheduler.spec, scheduler.progress, self._run.journal.call

        def lock_of(setup: Setup) -> str:
            session_id = identify(self._experiment, spec, setup).id
            return f"check-{session_id}" if check else session_id

        def look() -> list[queue.OpenJob]:
            jobs = [job for job in queue.open_jobs(self._store, self._experiment) if job.model == spec.title]
            done, statuses = finished(), session_statuses(self._store, self._experiment, spec.title)
            progress.total, progress.done = len(planned), len(planned & done)
            progress.statuses = Counter(status for key, status in statuses.items() if key in done)
            progress.calls = (
                self._run.account.call_count(self._store, spec.title) - self._calls_before[spec.title]
            )
            return jobs

        planned = set(map(lock_of, setups()))
        taken = {job.lock for job in await call(look)} | await call(finished)
        scheduler.halt_if_unreadable()
        failures = await call(lambda: failures_by_job(self._store, self._run.account, spec.title))
        ordered = ((lock_of(setup), setup) for setup in troubled_last(setups(), attrgetter("key"), failures))
        await self._enqueue(scheduler, ((lock, setup) for lock, setup in ordered if lock not in taken), check)
        while jobs := [job for job in await call(look) if job.lock in planned]:
            scheduler.halt_if_unreadable(sum(job.under_way for job in jobs))
            if scheduler.stop.reason:
                await self.withdraw(jobs)
                await queue.recover_stalled(
                    self._app, queue.STALLED_SECONDS
                )  # no worker may be left to do it
            await asyncio.sleep(_POLL_SECONDS)
        if progress.done < progress.total:
            why = await call(
                lambda: last_failure(self._store, self._experiment, spec.title, GIVEN_UP, self._run.began)
            )
            scheduler.stop.set(Problem(why or "a worker gave some sessions up"))

    async def _enqueue(
        self, scheduler: ModelScheduler, work: Iterable[tuple[str, Setup]], check: bool
    ) -> None:
        spec = scheduler.spec
        entry, settings = spec.model_dump(mode="json"), self._settings.model_dump(mode="json")
        jobs = (
            self._app.configure_task(
                queue.TASK, queue=queue.queue_name(spec.title), lock=lock, queueing_lock=lock
            ).make_new_job(
                session=records.session_record(identify(self._experiment, spec, setup), setup),
                framing=setup.framing.template,
                prompts={**task_conditions(setup)},
                model=entry,
                settings=settings,
                check=check,
            )
            for lock, setup in work
        )
        while not scheduler.stop.reason and (some := list(islice(jobs, _JOBS_A_STATEMENT))):
            await self._app.job_manager.batch_defer_jobs_async(some)

    async def withdraw(self, jobs: list[queue.OpenJob]) -> None:
        for job in jobs:
            if not job.under_way:
                await self._app.job_manager.cancel_job_by_id_async(job.id, delete_job=True)
