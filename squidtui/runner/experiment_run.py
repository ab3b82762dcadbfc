"""Opening a grid's experiment for one run, in this process or on workers."""

from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from squidtui.grid.schema import Grid
from squidtui.runner.experiment import check_alike, join_experiment
from squidtui.runner.run import Role, Run, check_models, exclusive, open_run, print_warning, release_held
from squidtui.runner.scheduler import ModelScheduler
from squidtui_db.accounts import Account
from squidtui_db.journal import Journal
from squidtui_db.queue import open_jobs, open_queue
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_engine.errors import UnfinishedError
from squidtui_engine.setup import Setup

Display = Callable[[Run], AbstractAsyncContextManager[object]]
"""Something that shows a run while it lasts, and may stop it."""


@dataclass(frozen=True)
class RunOptions:
    display: Display = nullcontext
    release_held: bool = False
    distributed: bool = False
    """Whether workers make the calls, with their own keys. The database must then be PostgreSQL."""
    command: str | None = None
    """What `status` says will continue the run. It is stored, so it holds no --db and no secret."""
    warn: Callable[[str], None] = print_warning


class Executor(Protocol):
    """Whatever makes the calls. The scheduler's progress then says how much of that work is done."""

    async def play(self, scheduler: ModelScheduler, setups: Callable[[], Iterable[Setup]]) -> None: ...

    async def check(self, scheduler: ModelScheduler, setups: Sequence[Setup]) -> None: ...


@asynccontextmanager
async def experiment_run(
    grid: Grid, database: str | Path, design: Design, options: RunOptions
) -> AsyncIterator[tuple[Run, Executor]]:
    """Check everything that can be checked without a call, and then open the experiment."""
    models, account = (
        check_models(grid.models, grid.run, need_keys=not options.distributed),
        Account(grid.name),
    )
    with Store.open(database, create=True) as store, exclusive(store, account):
        queued = bool(open_jobs(store, grid.name))
        if queued and not options.distributed:
            raise UnfinishedError(
                f"Workers have sessions of {grid.name!r} queued. Run it with --distributed."
            )
        async with AsyncExitStack() as stack:
            app = await stack.enter_async_context(open_queue(store)) if options.distributed else None
            journal = await stack.enter_async_context(Journal(store))
            check_alike(store, grid, design)
            role = Role.QUEUEING if options.distributed else Role.ALONE
            run = await stack.enter_async_context(
                open_run(journal, account, grid.models, models, grid.run, role, options.warn)
            )
            join_experiment(store, grid, design)
            await stack.enter_async_context(run.noted(options.command))
            if options.release_held:
                release_held(store, account, calls_in_flight=queued)
            if app is None:
                yield run, run
                return
            from squidtui.runner.cluster.submit import Submission

            submission = Submission(app, run, grid.run)
            await submission.withdraw(open_jobs(store, grid.name))  # the cap in their settings may be old
            yield run, submission
