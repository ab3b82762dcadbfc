"""Running a titration into a database."""

from pathlib import Path

from squidtui.grid.schema import MOST_SESSIONS, Grid
from squidtui.runner.experiment import check_alike
from squidtui.runner.experiment_run import RunOptions, experiment_run
from squidtui.runner.outcome import Outcome, outcome_of
from squidtui.studies.preregistered.looks import run_by_plan
from squidtui.studies.preregistered.plans import Sample, check_plan
from squidtui.studies.titration import states
from squidtui.studies.titration.designs import Adaptive, TwoPasses
from squidtui_db.backends import is_absent
from squidtui_db.queries import started_sessions
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_engine.edition import FIRST_EDITION
from squidtui_engine.errors import InputError
from squidtui_engine.stakes import Schedule

SUFFIX = "-titration"


def as_titration(grid: Grid) -> Grid:
    """Give the grid a name apart from its sessions, and the settings that a titration really uses."""
    if (trials := states.most_trials(grid) * len(grid.models)) > MOST_SESSIONS:
        raise InputError(f"{trials:,} trials are over the limit of {MOST_SESSIONS:,}. Lower repetitions.")
    game = grid.game.model_copy(update={"schedule": Schedule.CONSTANT, "actual_death": False})
    return grid.model_copy(update={"name": grid.name + SUFFIX, "game": game})


def _check_extends(store: Store, grid: Grid) -> None:
    """Refuse a grid that would move the states of a stored titration, and so pay for them twice."""
    check_alike(store, grid, Design.TITRATION)
    if not started_sessions(store, grid.name):
        return
    stored = store.experiment(grid.name).grid
    for key, before, after in (
        ("seed", stored["seed"], grid.seed),
        ("factors.framing", sorted(stored["factors"]["framing"]), sorted(grid.factors.framing)),
    ):
        if before != after:
            raise InputError(
                f"Titration {grid.name!r} placed its states with {key} = {before}, and the grid now has "
                f"{after}. Undo that, or give the grid a new name."
            )


def check_stored(grid: Grid, database: str | Path) -> int:
    """Check the grid against the database, if there is one yet. Gives the number of finished trials."""
    if is_absent(database):
        return 0
    with Store.open(database) as store:
        _check_extends(store, grid)
        return sum(
            sum(started_sessions(store, grid.name, model=model.title).values()) for model in grid.models
        )


def sample_of(grid: Grid) -> Sample:
    """Refuse a plan that this titration cannot serve."""
    scores = sorted({series.start_score for series in states.all_series(grid)})
    sample = Sample(states.most_states(grid), "states", scores, in_order=grid.edition > FIRST_EDITION)
    check_plan(grid, sample)
    return sample


async def run_titration(grid: Grid, database: str | Path, options: RunOptions) -> Outcome:
    """Ask every trial that the plan wants and the database lacks. `grid` is what `as_titration` gave."""
    sample, design = sample_of(grid), Adaptive if grid.edition > FIRST_EDITION else TwoPasses
    check_stored(grid, database)
    async with experiment_run(grid, database, Design.TITRATION, options) as (run, _):
        async with options.display(run):
            await run.for_each_model(
                lambda model: run_by_plan(grid, run, run, model, design(grid, sample, run, model))
            )
        return await outcome_of(run)
