"""`squidtui worker`: taking sessions from the queue, and playing them with the same driver as `batch`."""

import asyncio
import json
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from squidtui.grid.conditions import Conditions, differences, task_conditions, task_subject
from squidtui.grid.schema import RunSettings
from squidtui.players.providers.faults import ProviderError
from squidtui.players.spec import ModelSpec
from squidtui.runner.budget import CapReachedError
from squidtui.runner.run import INTERRUPTED, Role, Run, check_models, open_run, release_held
from squidtui.runner.stop import ExcludedError, StoppedError
from squidtui_db import queue
from squidtui_db.accounts import Account
from squidtui_db.journal import Entry, Journal, SupersededError
from squidtui_db.queries import load_session
from squidtui_db.reconnection import RECONNECT_SECONDS
from squidtui_db.records import setup_of
from squidtui_db.store import Record, Store
from squidtui_db.tables import SessionRow
from squidtui_engine.edition import FIRST_EDITION
from squidtui_engine.errors import InputError, Problem, UserError
from squidtui_engine.position import Position
from squidtui_engine.setup import Setup

if TYPE_CHECKING:
    from procrastinate import App

GIVEN_UP = "given_up"
"""The fault under which a worker notes why it left a session unfinished."""


class GiveBackError(Exception):
    """This worker cannot play the session, but another may."""


def _ignore_closed_jobs(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """When two workers had one job, the second to close it fails to. Nothing is lost by that."""
    from procrastinate.exceptions import ConnectorException

    if not isinstance(context.get("exception"), ConnectorException):
        loop.default_exception_handler(context)


@dataclass(frozen=True)
class WorkerOptions:
    models: Sequence[str]
    concurrency: int = 32
    overrides: Record = field(default_factory=dict)
    """This host's own `api_base` and `api_key_env`."""
    stalled_after: float = queue.STALLED_SECONDS
    exit_when_idle: bool = False
    release_held: bool = False


class Worker:
    def __init__(self, store: Store, options: WorkerOptions, say: Callable[[str], None]) -> None:
        self.sessions = 0
        self.stopped: dict[str, Problem] = {}
        """Why each model is no longer taken."""
        self._store = store
        self._options = options
        self._say = say
        self._runs: dict[str, Run] = {}
        self._opening = asyncio.Lock()
        self._closing = AsyncExitStack()
        self._takers: dict[str, asyncio.Task[None]] = {}

    async def work(self) -> None:
        from procrastinate import RetryStrategy

        asyncio.get_running_loop().set_exception_handler(_ignore_closed_jobs)
        async with queue.open_queue(self._store) as app, self._closing:
            app.task(name=queue.TASK, retry=RetryStrategy(retry_exceptions=[GiveBackError]))(self._job)
            self._takers = {
                model: asyncio.create_task(self._take(app, model)) for model in self._options.models
            }
            while not all(taker.done() for taker in self._takers.values()):
                await asyncio.wait(self._takers.values(), timeout=self._options.stalled_after / 4)
                await queue.recover_stalled(app, self._options.stalled_after)
            for taker in self._takers.values():
                with suppress(asyncio.CancelledError):
                    taker.result()

    def stop(self, reason: Problem = INTERRUPTED, model: str | None = None) -> None:
        """Take no more sessions, store the calls in flight, and give the open sessions back."""
        for title in [model] if model else self._options.models:
            if title not in self.stopped:
                self.stopped[title] = reason
                if title in self._takers:
                    self._takers[title].cancel()  # procrastinate then waits for the jobs under way
        for run in self._runs.values():
            if run.schedulers[0].spec.title in self.stopped:
                run.stop(reason)

    async def _take(self, app: "App", model: str) -> None:
        from procrastinate.exceptions import ConnectorException

        options = self._options
        while model not in self.stopped:
            await queue.recover_stalled(app, options.stalled_after)
            try:
                await app.run_worker_async(
                    queues=[queue.queue_name(model)],
                    concurrency=options.concurrency,
                    wait=not options.exit_when_idle,
                    install_signal_handlers=False,
                    delete_jobs="always",
                    update_heartbeat_interval=options.stalled_after / 6,
                    stalled_worker_timeout=options.stalled_after + RECONNECT_SECONDS,
                )
            except ConnectorException:  # a worker that was taken for dead has to sign on again
                await asyncio.sleep(1)
                continue
            name = queue.queue_name(model)
            if options.exit_when_idle and not await app.job_manager.list_jobs_async(
                queue=name, status="todo"
            ):
                return

    async def _job(
        self,
        session: Record,
        framing: str,
        prompts: Conditions | str,
        model: Record,
        settings: Record,
        check: bool = False,
    ) -> None:
        title = session["model"]
        try:
            # A job that format 0003 queued lacks these columns, and has one hash for its prompts.
            session.setdefault("edition", FIRST_EDITION)
            session.setdefault("forfeit_position", Position.LAST.value)
            session.setdefault("probe", True)
            session.setdefault("self_report", True)
            setup = setup_of(SessionRow.of(session), framing, model.get("system_prompt", ""))
            if isinstance(prompts, str):
                prompts = {task_subject(setup.task, setup.difficulty): {"prompts": prompts}}
            if differences(prompts, task_conditions(setup)):
                raise InputError("this host writes other prompts; install the squidtui that queued the work")
            run = await self._run_for(session["experiment"], model, settings)
            if title in self.stopped:
                raise GiveBackError
            await self._play(run, setup, session["id"], check)
        except GiveBackError:
            raise
        except Exception as error:  # whatever it is, it must not eat the queue one job after another
            self.stop(error.problem if isinstance(error, UserError) else Problem(repr(error)), title)
            raise GiveBackError from error

    async def _play(self, run: Run, setup: Setup, session_id: str, check: bool) -> None:
        [scheduler] = run.schedulers
        while True:
            try:
                if check:
                    return await run.check_one(scheduler, setup)
                await run.play_one(scheduler, setup, maybe_started=True)
            except SupersededError:
                await self._wait_for_other_worker(run, session_id)
                continue
            except ExcludedError:
                await run.is_excluded(scheduler)
                if scheduler.spec.title not in self.stopped:
                    scheduler.stop.clear()  # the exclusion may be undone, so each job looks again
                return None
            except (ProviderError, StoppedError) as error:
                if isinstance(error, StoppedError) and not isinstance(error, CapReachedError):
                    self.stop(scheduler.stop.reason or Problem(str(error)), scheduler.spec.title)
                    raise GiveBackError from error
                await run.journal.write(
                    Entry(run.account.failure_row(scheduler.spec.title, GIVEN_UP, str(error)))
                )
                return None
            self.sessions += 1
            self._say(f"{run.account.name}: {scheduler.spec.title} finished {session_id}")
            return None

    async def _wait_for_other_worker(self, run: Run, session_id: str) -> None:
        """Another worker has the session too. Leave it to that one, unless it falls silent."""
        calls = None
        while not run.schedulers[0].stop.reason:
            stored = await run.journal.call(lambda: load_session(self._store, session_id))
            if stored is None or stored.row.finished or len(stored.calls) == calls:
                return
            calls = len(stored.calls)
            slowest = max(call.latency or 0 for call in stored.calls)
            with suppress(StoppedError):
                await run.schedulers[0].stop.sleep(1 + 3 * slowest)

    async def _run_for(self, experiment: str, model: Record, settings: Record) -> Run:
        key = json.dumps([experiment, model, settings])
        async with self._opening:
            if key not in self._runs:
                spec = ModelSpec.model_validate(model | self._options.overrides)
                limits = RunSettings.model_validate(settings | {"concurrency": self._options.concurrency})
                # Importing litellm here would hold up the heartbeat.
                models = await asyncio.to_thread(check_models, [spec], limits)
                journal = await self._closing.enter_async_context(Journal(self._store))
                if self._options.release_held and experiment not in {
                    run.account.name for run in self._runs.values()
                }:
                    await journal.call(
                        lambda: release_held(self._store, Account(experiment), calls_in_flight=True)
                    )
                self._runs[key] = await self._closing.enter_async_context(
                    open_run(journal, Account(experiment), [spec], models, limits, Role.WORKER)
                )
        return self._runs[key]
