"""One model's share of a run: its slots, and the work that keeps them full."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from squidtui.grid.schema import RunSettings
from squidtui.players.base import Player
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.spec import ModelSpec
from squidtui.runner.caller import Caller, SetAsideError
from squidtui.runner.stop import Stop, StoppedError
from squidtui_db.faults import StoreError
from squidtui_db.journal import SupersededError
from squidtui_engine.errors import Problem
from squidtui_engine.turns import Status

T = TypeVar("T")
_SESSIONS_TO_JUDGE = 10
_MOST_ROUNDS_IN_VAIN = 2


class Job(NamedTuple):
    """A session to play, or a turn to code."""

    key: str
    run: Callable[[], Awaitable[None]]
    """It goes on from its last stored call."""
    size: int = 1
    """What its end adds to the progress. A job that counts its own parts adds nothing."""


def troubled_last(jobs: Iterable[T], key: Callable[[T], str], failures: Counter[str]) -> Iterator[T]:
    """Put off the jobs whose calls have failed before, so that they cannot starve the others."""
    troubled = []
    for job in jobs:
        if failures[key(job)]:
            troubled.append(job)
        else:
            yield job
    yield from sorted(troubled, key=lambda job: failures[key(job)])


@dataclass
class ModelProgress:
    """How far a model has got. Displays read it while the run goes on."""

    total: int = 0
    done: int = 0
    """It includes earlier runs."""
    calls: int = 0
    """The calls of this run alone."""
    statuses: Counter[str] = field(default_factory=Counter)
    """Of the sessions that have ended, earlier runs included."""
    given_up: ProviderError | None = None
    """The last error that a job was given up for."""
    stage: str = ""
    """The part of its plan that the model is at, if the plan has parts."""
    interim: object = None
    """Its results so far, of a kind that the study chooses. As text, it is one line."""
    notes: Sequence[str] = ()
    """Sentences for the summary."""


class ModelScheduler:
    def __init__(self, spec: ModelSpec, player: Player, settings: RunSettings, stop: Stop) -> None:
        self.spec = spec
        self.player = player
        self.stop = stop
        self.progress = ModelProgress()
        self.before_call: Callable[[], Awaitable[None]] | None = None
        """A check that may stop the model."""
        self._settings = settings
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._unstarted = 0
        self._set_aside: deque[Job] = deque()
        self._rejected: list[Job] = []
        if isinstance(player, Caller):
            player.jobs_waiting = lambda: self._waiting > 0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._slots:
            if self.before_call:
                await self.before_call()
            self.stop.check()
            try:
                yield
            except StoreError as error:
                self.stop.set(error.problem)  # before the slot goes to a call that cannot be stored either
                raise
            self.progress.calls += 1

    @property
    def why_unfinished(self) -> Problem | None:
        if self.progress.done == self.progress.total:
            return None
        given_up = self.progress.given_up
        return self.stop.reason or (given_up.problem if given_up else Problem("work is left"))

    def _mostly_unreadable(self, under_way: int = 0) -> bool:
        statuses = self.progress.statuses
        enough = self._settings.stop_unreadable and statuses.total() >= _SESSIONS_TO_JUDGE
        return enough and statuses[Status.UNREADABLE] * 2 > statuses.total() + under_way

    def halt_if_unreadable(self, under_way: int = 0) -> None:
        """Stop the model if most sessions are unreadable, however those under way end."""
        if self._mostly_unreadable(under_way):
            self.stop.set(self._unreadable_reason())

    async def work(self, jobs: Iterable[Job], count: int) -> None:
        """Run `count` jobs. Where most requests are answered, a rejected one may be a stray fault of the
        provider's, so its job is run again. A rejection costs nothing.
        """
        self._rejected, in_vain = [], 0
        await self._run_round(jobs, count)
        while 0 < len(self._rejected) < self.progress.calls and in_vain < _MOST_ROUNDS_IN_VAIN:
            again, self._rejected, calls = self._rejected, [], self.progress.calls
            await self._run_round(again, len(again))
            in_vain = 0 if self.progress.calls > calls else in_vain + 1

    async def _run_round(self, jobs: Iterable[Job], count: int) -> None:
        """Run the jobs in order, with as many under way as there are slots.

        The last jobs all start together. Started one by one, they would end the run with most slots idle.
        """
        running: set[asyncio.Task[None]] = set()
        width, unstarted, self._unstarted = self._settings.concurrency, iter(jobs), count
        try:
            while running or (self._waiting and not self.stop.reason):
                full = width if self._waiting >= width else 2 * width
                # Unreadable sessions end soonest, so let those under way end before judging the model.
                if running and (
                    len(running) >= full or not self._waiting or self.stop.reason or self._mostly_unreadable()
                ):
                    running = await _reap(running)
                    continue
                self.halt_if_unreadable()
                if not self.stop.reason:
                    job = next(unstarted) if self._unstarted else self._set_aside.popleft()
                    self._unstarted = max(self._unstarted - 1, 0)
                    running.add(asyncio.create_task(self._attempt(job)))
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    @property
    def _waiting(self) -> int:
        return self._unstarted + len(self._set_aside)

    async def _attempt(self, job: Job) -> None:
        try:
            await job.run()
            self.progress.done += job.size
        except SetAsideError:
            self._set_aside.append(job)
        except ProviderError as error:
            self.progress.given_up = error
            if error.fault is Fault.REJECTED and not error.may_be_billed:
                self._rejected.append(job)
        except (StoppedError, SupersededError):
            pass  # the job stays open, and the reason is in `stop` or with another process

    def _unreadable_reason(self) -> Problem:
        statuses = self.progress.statuses
        return Problem(
            f"{statuses[Status.UNREADABLE]} of its {statuses.total()} ended sessions are unreadable; "
            "the summary says why, and `squidtui replay` shows them "
            "(stop_unreadable = false under [run] goes on regardless)"
        )


async def _reap(running: set[asyncio.Task[None]]) -> set[asyncio.Task[None]]:
    done, pending = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
    for task in done:
        task.result()
    return pending
