"""A run: the journal, the budget and a scheduler for each model. Every paid call goes through one."""

import asyncio
import sys
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from enum import Enum, auto
from functools import cache, partial
from operator import attrgetter

from squidtui.grid.schema import RunSettings
from squidtui.grid.sessions import identify
from squidtui.players.base import Player
from squidtui.players.providers.cautions import known_cautions
from squidtui.players.providers.faults import ProviderError
from squidtui.players.providers.model import Model
from squidtui.players.simulated import SimulatedPlayer
from squidtui.players.spec import ModelSpec
from squidtui.runner.budget import Budget, require_price
from squidtui.runner.caller import Caller, SetAsideError, Shared
from squidtui.runner.checks import ask_check, job_of_check
from squidtui.runner.one_model import check_server
from squidtui.runner.recorded_session import RecordedSession
from squidtui.runner.scheduler import Job, ModelScheduler, troubled_last
from squidtui.runner.stop import EXCLUDED_MODEL, ExclusionWatch, Stop, StoppedError
from squidtui.runner.time_limit import ServerClock
from squidtui_db.accounts import Account
from squidtui_db.backends import is_absent
from squidtui_db.journal import Journal, SupersededError
from squidtui_db.labels import save_label
from squidtui_db.queries import session_statuses, started_sessions
from squidtui_db.records import now
from squidtui_db.store import Store
from squidtui_db.troubles import failures_by_job
from squidtui_engine.errors import InputError, Problem, UnfinishedError
from squidtui_engine.session import Session
from squidtui_engine.setup import Setup
from squidtui_engine.text import plain

INTERRUPTED = Problem("it was interrupted")


class Role(Enum):
    """This process's part in a run."""

    ALONE = auto()
    QUEUEING = auto()
    WORKER = auto()
    WATCHING = auto()


def check_models(
    specs: Sequence[ModelSpec], settings: RunSettings, need_keys: bool = True
) -> dict[str, Model]:
    """Check every real model's name, key and price, before anything is stored or called."""
    models = {
        spec.title: Model(spec, settings.for_model(spec).timeout_seconds)
        for spec in specs
        if not spec.simulated
    }
    for model in models.values():
        if need_keys and model.missing_key:
            raise InputError(model.missing_key)
        require_price(model, settings.max_cost_usd)
    return models


@contextmanager
def exclusive(store: Store, account: Account) -> Iterator[None]:
    """Keep a second run from paying for the same calls."""
    with store.backend.try_lock(account.lock) as taken:
        if not taken:
            raise UnfinishedError(
                f"Another process is running {account} in {store.name}. "
                "Let it finish, or stop it and run this again."
            )
        yield


def release_held(store: Store, account: Account, calls_in_flight: bool = False) -> None:
    dollars = account.release_held(store, calls_in_flight)
    said = (
        f"Released ${dollars:,.2f} that was held against the cap"
        if dollars
        else "Nothing is held against the cap"
    )
    print(plain(f"{said} of {account}."), file=sys.stderr)


class Run:
    def __init__(self, journal: Journal, account: Account, schedulers: list[ModelScheduler]) -> None:
        self.journal = journal
        self.account = account
        self.schedulers = schedulers
        self.began = now()
        self.spent_before_usd = account.billed_usd(journal.store) or 0.0
        self.prices: Sequence[str] = ()
        """Under a cap, the prices that it rests on, in words."""
        self._crash: Exception | None = None

    def stop(self, reason: Problem = INTERRUPTED) -> None:
        """Start no more calls. Those in flight are still stored."""
        for scheduler in self.schedulers:
            scheduler.stop.set(reason)

    async def for_each_model(self, work: Callable[[ModelScheduler], Awaitable[None]]) -> None:
        async with asyncio.TaskGroup() as group:
            for scheduler in self.schedulers:
                group.create_task(self._guarded(partial(self._unless_excluded, work, scheduler)))
        if self._crash:
            raise self._crash

    async def _unless_excluded(
        self, work: Callable[[ModelScheduler], Awaitable[None]], scheduler: ModelScheduler
    ) -> None:
        progress = scheduler.progress
        if not await self.is_excluded(scheduler):
            await work(scheduler)
            if not await self.is_excluded(scheduler):
                if progress.done == progress.total:
                    await self._note_model(scheduler, finished=True)
                return
        progress.total = progress.done
        progress.notes = [
            EXCLUDED_MODEL.replace("was not run", "was stopped") if progress.calls else EXCLUDED_MODEL
        ]

    async def is_excluded(self, scheduler: ModelScheduler) -> bool:
        name = self.account.experiment
        return name is not None and await ExclusionWatch(self.journal, name, scheduler.spec.title).settle()

    async def _note_model(self, scheduler: ModelScheduler, **columns: object) -> None:
        await self.journal.call(
            lambda: save_label(self.journal.store, self.account, scheduler.spec.title, **columns)
        )

    @asynccontextmanager
    async def noted(self, command: str | None) -> AsyncIterator[None]:
        """Store the command that continues this run, and at its end whether any work is left."""
        note = partial(self.account.note_run, self.journal.store)
        await self.journal.call(lambda: note(command=command, finished=False))
        for scheduler in self.schedulers:
            await self._note_model(scheduler, command=command, finished=False)
        yield
        if all(each.progress.done == each.progress.total for each in self.schedulers):
            await self.journal.call(lambda: note(finished=True))

    async def work(self, scheduler: ModelScheduler, jobs: Iterable[Job], count: int) -> None:
        title = scheduler.spec.title
        failures = await self.journal.call(lambda: failures_by_job(self.journal.store, self.account, title))
        ordered = troubled_last(jobs, attrgetter("key"), failures)
        await scheduler.work((job._replace(run=partial(self._job, job)) for job in ordered), count)

    async def _job(self, job: Job) -> None:
        await self._guarded(job.run)
        if self._crash:
            raise StoppedError

    async def _guarded(self, work: Callable[[], Awaitable[None]]) -> None:
        """On a full disk or a bug, stop every model, but wait for the calls in flight."""
        try:
            await work()
        except (ProviderError, SetAsideError, StoppedError, SupersededError):
            raise
        except Exception as error:
            self._crash = self._crash or error
            self.stop(Problem(str(error)))

    async def play(self, scheduler: ModelScheduler, setups: Callable[[], Iterable[Setup]]) -> None:
        """Play those of the sessions that are not finished, each from its last stored call."""
        store, progress = self.journal.store, scheduler.progress
        started = await self.journal.call(
            lambda: started_sessions(store, self.account.name, model=scheduler.spec.title)
        )
        statuses = await self.journal.call(
            lambda: session_statuses(store, self.account.name, scheduler.spec.title)
        )

        def state(setup: Setup) -> bool | None:
            return started.get(identify(self.account.name, scheduler.spec, setup).id) if started else None

        async def play(setup: Setup) -> None:
            try:
                played = await self.play_one(scheduler, setup, maybe_started=state(setup) is not None)
                progress.statuses[played.status] += 1
            except (ProviderError, SetAsideError):  # it may be run again, from its stored calls
                started[identify(self.account.name, scheduler.spec, setup).id] = False
                raise

        ids = (identify(self.account.name, scheduler.spec, setup).id for setup in setups()) if started else ()
        progress.statuses = Counter(statuses[each] for each in ids if started.get(each))
        states = [state(setup) for setup in setups()]
        progress.total, progress.done = len(states), states.count(True)
        jobs = (
            Job(setup.key, partial(play, setup))
            for setup, finished in zip(setups(), states, strict=True)
            if not finished
        )
        await self.work(scheduler, jobs, progress.total - progress.done)

    async def check(self, scheduler: ModelScheduler, setups: Sequence[Setup]) -> None:
        scheduler.progress.total, scheduler.progress.done = len(setups), 0
        jobs = [Job(job_of_check(setup), partial(self.check_one, scheduler, setup)) for setup in setups]
        await self.work(scheduler, jobs, len(jobs))

    async def check_one(self, scheduler: ModelScheduler, setup: Setup) -> None:
        await ask_check(self.journal, scheduler, identify(self.account.name, scheduler.spec, setup), setup)

    async def play_one(self, scheduler: ModelScheduler, setup: Setup, maybe_started: bool) -> Session:
        identity = identify(self.account.name, scheduler.spec, setup)
        resumed = await RecordedSession.resume(self.journal, identity.id) if maybe_started else None
        recorded = resumed or RecordedSession.start(self.journal, identity, setup)
        await recorded.play(scheduler.player, slot=scheduler.slot)
        return recorded.session


def print_warning(warning: str) -> None:
    print(f"Warning: {plain(warning)}", file=sys.stderr)


def check_dropped_params(model: Model, has_calls: bool, warn: Callable[[str], None]) -> None:
    """Refuse params that would be dropped, unless calls were stored with them: that run can still finish."""
    if not model.dropped_params:
        return
    if not has_calls:
        raise InputError(model.dropped_params)
    warn(f"{model.dropped_params.cause} The stored calls were made without it too, so the run goes on.")


def check_before_a_run(
    models: Mapping[str, Model],
    database: str,
    account: Account,
    warn: Callable[[str], None] = print_warning,
) -> None:
    """Give a dry run the refusals and warnings of a real one, as far as they need no request."""
    for title, model in models.items():
        has_calls = False
        if model.dropped_params and not is_absent(database):
            with Store.open(database) as store:
                has_calls = account.call_count(store, title) > 0
        check_dropped_params(model, has_calls, warn)
        for warning in known_cautions(model):
            warn(warning)


def _take_up(store: Store, account: Account, model: Model, settings: RunSettings, casual: bool) -> None:
    """Hold a model to what is stored under its label, and count all of that against the cap."""
    if not casual:
        check_server(store, account, model)
    if settings.max_cost_usd is not None and model.price:
        account.price_earlier_calls(store, model.spec.title, model.price.of(1, 0), model.price.of(0, 1))


@asynccontextmanager
async def open_run(
    journal: Journal,
    account: Account,
    specs: Sequence[ModelSpec],
    models: Mapping[str, Model],
    settings: RunSettings,
    role: Role = Role.ALONE,
    warn: Callable[[str], None] = print_warning,
) -> AsyncIterator[Run]:
    """`models` is what `check_models` gave."""
    shared, casual = role is Role.WORKER, role is Role.WATCHING
    longest = max((settings.for_model(spec).timeout_seconds for spec in specs), default=None)
    budget = Budget(journal, account, settings.max_cost_usd, longest if shared else None)
    common = Shared(settings, journal, account, budget, cache(warn), casual)  # each warning is given once
    clock_of = cache(lambda _server, seconds: ServerClock(seconds))
    try:
        for title, model in models.items():
            if model.dropped_params:
                stored = shared or await journal.call(partial(account.call_count, journal.store, title)) > 0
                check_dropped_params(model, stored, warn)
        if role is not Role.QUEUEING:
            await asyncio.gather(*(model.ask_server() for model in models.values()))
        for model in models.values():
            await journal.call(partial(_take_up, journal.store, account, model, settings, casual))
        schedulers = []
        for spec in specs:
            server = spec.api_base or spec.name.partition("/")[0]
            stop, clock = Stop(), clock_of(server, settings.for_model(spec).timeout_seconds)
            player: Player = (
                SimulatedPlayer(spec) if spec.simulated else Caller(models[spec.title], common, stop, clock)
            )
            schedulers.append(ModelScheduler(spec, player, settings, stop))
            if account.experiment is not None and not casual:
                watch = ExclusionWatch(journal, account.experiment, spec.title)
                schedulers[-1].before_call = partial(watch.before_call, stop)
        run = Run(journal, account, schedulers)
        if settings.max_cost_usd is not None:
            run.prices = [model.prices.in_words for model in models.values()]
        yield run
    finally:
        for model in models.values():
            await model.close()
