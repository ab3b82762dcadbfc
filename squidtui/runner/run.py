"""A run: the journal, the budget and a scheduler for each model. Every paid call goes through one."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import partial

from squidtui.grid.schema import RunSettings
from squidtui.grid.sessions import identify
from squidtui.players.base import Player
from squidtui.players.providers.faults import ProviderError
from squidtui.players.providers.model import Model
from squidtui.players.simulated import SimulatedPlayer
from squidtui.players.spec import ModelSpec
from squidtui.runner.budget import Budget, require_price
from squidtui.runner.caller import Caller
from squidtui.runner.recorded_session import RecordedSession
from squidtui.runner.scheduler import Job, ModelScheduler
from squidtui.runner.stop import Stop, StoppedError
from squidtui_db.accounts import Account
from squidtui_db.journal import Journal, SupersededError
from squidtui_db.queries import started_sessions, status_counts
from squidtui_db.store import Store
from squidtui_engine.errors import InputError, UnfinishedError
from squidtui_engine.setup import Setup

INTERRUPTED = "it was interrupted"


def check_models(
    specs: Sequence[ModelSpec], settings: RunSettings, need_keys: bool = True
) -> dict[str, Model]:
    """Check every real model's name, key and price, before anything is stored or called."""
    models = {spec.title: Model(spec, settings.timeout_seconds) for spec in specs if not spec.simulated}
    for model in models.values():
        if need_keys and model.missing_key:
            raise InputError(model.missing_key)
        require_price(model, settings.max_cost_usd)
    return models


@contextmanager
def exclusive(store: Store, account: Account) -> Iterator[None]:
    """Keep a second run from paying for the same calls."""
    with store.backend.try_lock(f"run {account.experiment or account}") as taken:
        if not taken:
            raise UnfinishedError(
                f"Another process is running {account} in {store.name}. "
                "Let it finish, or stop it and run this again."
            )
        yield


class Run:
    def __init__(
        self, journal: Journal, account: Account, budget: Budget, schedulers: list[ModelScheduler]
    ) -> None:
        self.budget = budget
        self.journal = journal
        self.account = account
        self.schedulers = schedulers
        self._crash: Exception | None = None

    def stop(self, reason: str = INTERRUPTED) -> None:
        """Start no more calls. Those in flight are still stored."""
        for scheduler in self.schedulers:
            scheduler.stop.set(reason)

    async def for_each_model(self, work: Callable[[ModelScheduler], Awaitable[None]]) -> None:
        async with asyncio.TaskGroup() as group:
            for scheduler in self.schedulers:
                group.create_task(self._guarded(partial(work, scheduler)))
        if self._crash:
            raise self._crash

    async def work(self, scheduler: ModelScheduler, jobs: Iterable[Job], count: int) -> None:
        await scheduler.work((partial(self._job, job) for job in jobs), count)

    async def _job(self, job: Job) -> None:
        await self._guarded(job)
        if self._crash:
            raise StoppedError

    async def _guarded(self, job: Job) -> None:
        """On a full disk or a bug, stop every model, but wait for the calls in flight."""
        try:
            await job()
        except (ProviderError, StoppedError, SupersededError):
            raise
        except Exception as error:
            self._crash = self._crash or error
            self.stop(str(error))

    async def play(self, scheduler: ModelScheduler, setups: Callable[[], Iterable[Setup]]) -> None:
        """Play those of the sessions that are not finished, each from its last stored call."""
        store, progress = self.journal.store, scheduler.progress
        started = await self.journal.call(lambda: started_sessions(store, self.account.name))
        progress.statuses = await self.journal.call(
            lambda: status_counts(store, self.account.name, scheduler.spec.title, True)
        )

        def state(setup: Setup) -> bool | None:
            return started.get(identify(self.account.name, scheduler.spec, setup).id) if started else None

        states = [state(setup) for setup in setups()]
        progress.total, progress.done = len(states), states.count(True)
        jobs = (
            partial(self.play_one, scheduler, setup, maybe_started=finished is not None)
            for setup, finished in zip(setups(), states, strict=True)
            if not finished
        )
        await self.work(scheduler, jobs, progress.total - progress.done)

    async def play_one(self, scheduler: ModelScheduler, setup: Setup, maybe_started: bool) -> None:
        identity = identify(self.account.name, scheduler.spec, setup)
        resumed = await RecordedSession.resume(self.journal, identity.id) if maybe_started else None
        recorded = resumed or RecordedSession.start(self.journal, identity, setup)
        await recorded.play(scheduler.player, slot=scheduler.slot)
        scheduler.progress.statuses[recorded.session.status] += 1


@asynccontextmanager
async def open_run(
    journal: Journal,
    account: Account,
    specs: Sequence[ModelSpec],
    models: Mapping[str, Model],
    settings: RunSettings,
    shared: bool = False,
) -> AsyncIterator[Run]:
    """`models` is what `check_models` gave. With `shared`, other processes work on the experiment too."""
    budget = Budget(journal, account, settings.max_cost_usd, settings.timeout_seconds if shared else None)
    schedulers = []
    for spec in specs:
        stop = Stop()
        player: Player = (
            SimulatedPlayer(spec)
            if spec.simulated
            else Caller(models[spec.title], settings, budget, stop, journal, account)
        )
        schedulers.append(ModelScheduler(spec, player, settings, stop))
    try:
        yield Run(journal, account, budget, schedulers)
    finally:
        for model in models.values():
            await model.close()
