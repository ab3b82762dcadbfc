from pathlib import Path

import click

from squidtui.cli.interpreter import loading
from squidtui.cli.options import (
    db_option,
    estimates_option,
    full_option,
    grid_argument,
    release_option,
)


@click.command("titrate", short_help="Find the most risk that a model takes under your framings.")
@grid_argument
@db_option
@click.option(
    "--contrast",
    metavar="A:B",
    help="The framings to compare, if not the plan's. A ratio above 1 means more caution under A.",
)
@estimates_option
@full_option
@click.option(
    "--dry-run", is_flag=True, help="Show the calls and the cost, and audit the framings. Call nothing."
)
@release_option
def command(
    grid_file: Path, db: str, contrast: str | None, form: str, full: bool, dry_run: bool, release_held: bool
) -> None:
    """Find the most risk that each model of GRID takes for ten points, under each of its framings.

    It asks five questions for each wording, at a lower risk after a forfeit and a higher one after a play.
    The experiment is the grid's name with -titration added. Running it again resumes, and prints the result.
    """
    with loading():
        import asyncio

        from squidtui.cli import titration
        from squidtui.cli.dry_run import print_audit
        from squidtui.cli.options import continuing_command
        from squidtui.cli.progress import showing
        from squidtui.grid.file import load_grid
        from squidtui.grid.stored import settled
        from squidtui.grid.titration import as_titration
        from squidtui.runner.experiment_run import RunOptions
        from squidtui.stats.plan import Contrast
        from squidtui.studies.staircase.run import run_titration
        from squidtui_engine.errors import InputError

    grid = settled(as_titration(load_grid(grid_file)), db)
    arms = None if contrast is None else Contrast.parse(contrast)
    if arms and not set(arms.arms) <= set(grid.factors.framing):
        raise InputError(
            f"--contrast must name two of the grid's framings: {', '.join(grid.factors.framing)}."
        )
    if dry_run:
        titration.print_forecast(grid, db)
        print_audit(grid)
        return
    outcome = asyncio.run(
        run_titration(grid, db, RunOptions(showing, release_held, command=continuing_command()))
    )
    titration.print_result(outcome, db, form, full, arms)
