"""Running a grid into a database."""

from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from squidtui.grid.schema import Grid
from squidtui.grid.sessions import grid_setups
from squidtui.runner.experiment import join_experiment
from squidtui.runner.run import Run, check_models, exclusive, open_run
from squidtui.runner.scheduler import ModelScheduler
from squidtui_db.accounts import Account
from squidtui_db.journal import Journal
from squidtui_db.queries import status_counts
from squidtui_db.queue import open_jobs
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_engine.errors import UnfinishedError

Display = Callable[[Run], AbstractAsyncContextManager[object]]
"""Something that shows a run while it lasts, and may stop it."""


@dataclass(frozen=True)
class ModelOutcome:
    model: str
    simulated: bool
    total: int
    done: int
    calls: int
    """Made in this run."""
    statuses: Counter[str]
    stopped: str | None
    """Why the model did not finish."""


@dataclass(frozen=True)
class Outcome:
    experiment: str
    models: list[ModelOutcome]
    spent_usd: float | None
    """By the stored calls of every run so far."""
    committed_usd: float
    """What counts against the cap: also the most that calls with no known outcome can have cost."""

    @property
    def finished(self) -> bool:
        return all(model.done == model.total for model in self.models)


@asynccontextmanager
async def experiment_run(grid: Grid, database: str | Path, design: Design) -> AsyncIterator[Run]:
    """Check everything that can be checked without a call, then open the grid's experiment for one run."""
    models = check_models(grid.models, grid.run)
    with Store.open(database, create=True) as store, exclusive(store, Account(grid.name)):
        if open_jobs(store, grid.name):
            raise UnfinishedError(
                f"Workers have sessions of {grid.name!r} queued. Run it with --distributed."
            )
        join_experiment(store, grid, design)
        async with (
            Journal(store) as journal,
            open_run(journal, Account(grid.name), grid.models, models, grid.run) as run,
        ):
            yield run


async def run_grid(grid: Grid, database: str | Path, display: Display = nullcontext) -> Outcome:
    """Play every session of the grid that the database does not yet hold in full."""
    async with experiment_run(grid, database, Design.GRID) as run:
        async with display(run):
            await run.for_each_model(
                lambda scheduler: run.play(scheduler, partial(grid_setups, grid, scheduler.spec))
            )
        return await outcome_of(run)


async def outcome_of(run: Run) -> Outcome:
    await run.journal.flush()
    store = run.journal.store
    return Outcome(
        run.account.name,
        [_model_outcome(store, run.account.name, scheduler) for scheduler in run.schedulers],
        run.account.billed_usd(store),
        run.account.committed_usd(store),
    )


def _model_outcome(store: Store, experiment: str, scheduler: ModelScheduler) -> ModelOutcome:
    progress, spec = scheduler.progress, scheduler.spec
    statuses = status_counts(store, experiment, spec.title)
    return ModelOutcome(
        spec.title,
        spec.simulated,
        progress.total,
        progress.done,
        progress.calls,
        statuses,
        scheduler.why_unfinished,
    )
