from pathlib import Path

import click

from squidtui.cli.options import (
    db_option,
    estimates_option,
    full_option,
    grid_argument,
    release_option,
)


@click.command("titrate", short_help="Find the forfeit threshold directly, in few calls.")
@grid_argument
@db_option
@click.option(
    "--contrast",
    metavar="A:B",
    help="The framings to compare, if not the plan's. Δα above 0 means forfeits at a lower risk under A.",
)
@estimates_option
@full_option
@click.option("--dry-run", is_flag=True, help="Show the states, calls, tokens and cost. Call nothing.")
@release_option
def command(
    grid_file: Path, db: str, contrast: str | None, form: str, full: bool, dry_run: bool, release_held: bool
) -> None:
    """Ask each model of GRID for one decision at scripted states, the same under every framing.

    It asks at most 24 states and 8 more for each repetition, placed around the model's threshold.
    The experiment is the grid's name with -titration added. Running it again resumes, and prints the result.
    """
    import asyncio

    from squidtui.analysis.inputs.contrast import Contrast
    from squidtui.cli import titration
    from squidtui.cli.continuing import continuing_command
    from squidtui.cli.progress import showing
    from squidtui.grid.file import load_grid
    from squidtui.runner.experiment_run import RunOptions
    from squidtui.studies.titration.analysis import require_framing
    from squidtui.studies.titration.run import as_titration, run_titration

    grid, arms = as_titration(load_grid(grid_file)), None if contrast is None else Contrast.parse(contrast)
    if arms:
        require_framing(grid.factors.framing, arms)
    if dry_run:
        titration.print_forecast(grid, db)
        return
    outcome = asyncio.run(
        run_titration(grid, db, RunOptions(showing, release_held, command=continuing_command()))
    )
    titration.print_result(outcome, db, form, full, arms)
