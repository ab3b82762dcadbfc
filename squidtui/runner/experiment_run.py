"""Running a grid into a database."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from functools import partial
from pathlib import Path

from squidtui.grid.schema import Grid
from squidtui.grid.sessions import grid_setups
from squidtui.runner.experiment import join_experiment
from squidtui.runner.outcome import Outcome, outcome_of
from squidtui.runner.run import Run, check_models, exclusive, open_run, release_held
from squidtui_db.accounts import Account
from squidtui_db.journal import Journal
from squidtui_db.queue import open_jobs
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_engine.errors import UnfinishedError

Display = Callable[[Run], AbstractAsyncContextManager[object]]
"""Something that shows a run while it lasts, and may stop it."""


@asynccontextmanager
async def experiment_run(
    grid: Grid, database: str | Path, design: Design, release: bool
) -> AsyncIterator[Run]:
    """Check everything that can be checked without a call, then open the grid's experiment for one run."""
    models = check_models(grid.models, grid.run)
    with Store.open(database, create=True) as store, exclusive(store, Account(grid.name)):
        if open_jobs(store, grid.name):
            raise UnfinishedError(
                f"Workers have sessions of {grid.name!r} queued. Run it with --distributed."
            )
        join_experiment(store, grid, design)
        if release:
            release_held(store, Account(grid.name))
        async with (
            Journal(store) as journal,
            open_run(journal, Account(grid.name), grid.models, models, grid.run) as run,
        ):
            yield run


async def run_grid(
    grid: Grid, database: str | Path, display: Display = nullcontext, release: bool = False
) -> Outcome:
    """Play every session of the grid that the database does not yet hold in full."""
    async with experiment_run(grid, database, Design.GRID, release) as run:
        async with display(run):
            await run.for_each_model(
                lambda scheduler: run.play(scheduler, partial(grid_setups, grid, scheduler.spec))
            )
        return await outcome_of(run)
