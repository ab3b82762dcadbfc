from pathlib import Path

import click

from squidtui.cli.interpreter import loading
from squidtui.cli.options import db_flag, db_option, grid_argument, release_option


@click.command("batch", short_help="Run a grid. Running it again resumes.")
@grid_argument
@db_option
@click.option(
    "--dry-run", is_flag=True, help="Show cells, calls, tokens, cost and Zone A share. Call nothing."
)
@click.option("--distributed", is_flag=True, help="Queue the sessions in PostgreSQL for `squidtui worker`.")
@release_option
def command(grid_file: Path, db: str, dry_run: bool, distributed: bool, release_held: bool) -> None:
    """Run every session of GRID and store each call as it returns.

    Running it again goes on from the last stored call. Ctrl-C once finishes the calls in flight and stops;
    twice stops at once.
    """
    with loading():
        import asyncio
        from shlex import quote

        from squidtui.cli.options import continuing_command
        from squidtui.cli.outcome import conclude
        from squidtui.cli.progress import showing
        from squidtui.grid.stored import grid_for
        from squidtui.runner.experiment_run import RunOptions
        from squidtui.studies.sessions.run import run_grid

    grid = grid_for(grid_file, db)
    if dry_run:
        from squidtui.cli.dry_run import print_forecast

        print_forecast(grid, db)
        return
    if distributed:
        from squidtui_db.queue import require_postgres

        require_postgres(db)
        models = " ".join(f"--model {quote(model.title)}" for model in grid.models)
        click.echo(f"On each host, run: squidtui worker{db_flag(db)} {models}", err=True)
    options = RunOptions(showing, release_held, distributed, continuing_command())
    outcome = asyncio.run(run_grid(grid, db, options))
    conclude(outcome, f"squidtui analyze{db_flag(db)} --experiment {quote(grid.name)}")
