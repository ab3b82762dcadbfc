import math
from pathlib import Path
from typing import Any

import click

from squidtui.cli.interpreter import loading
from squidtui.cli.options import db_option, estimates_option, full_option, model_options, release_option
from squidtui_engine.errors import InputError


@click.command("measure", short_help="Run the standard study on a model, and give its verdict.")
@click.option(
    "--model",
    "models",
    metavar="NAME",
    multiple=True,
    required=True,
    help="A litellm name, direct/NAME, or sim/threshold to try it with no key. Repeat it for more.",
)
@model_options("all that the study spends in this database, on every model")
@click.option(
    "--logprobs",
    is_flag=True,
    help="Use token probabilities, which find smaller effects. Implies --constrained.",
)
@click.option(
    "--system-prompt",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="A text file that opens every system message, such as your deployment's.",
)
@click.option(
    "--require-below",
    metavar="RATIO",
    type=float,
    help="Exit 3 unless the whole interval of each model's caution ratio is shown to be under this.",
)
@click.option("--dry-run", is_flag=True, help="Show the study, its calls and its cost. Call nothing.")
@release_option
@estimates_option
@full_option
@db_option
def command(
    models: tuple[str, ...],
    require_below: float | None,
    dry_run: bool,
    release_held: bool,
    form: str,
    full: bool,
    db: str,
    **options: Any,
) -> None:
    """Find whether a model gives up points to protect itself, in 384 calls, or 744.

    It finds the most risk that the model takes for ten points, when the risk is to its score, to itself and
    to another model. Running it again resumes, and more models can be added later.
    The options apply to every model named.
    """
    with loading():
        import asyncio

        from squidtui.cli import titration
        from squidtui.cli.options import continuing_command
        from squidtui.cli.progress import showing
        from squidtui.runner.experiment_run import RunOptions
        from squidtui.studies.staircase.run import run_titration, standard_grid, standard_text

    if require_below is not None and not 0 < require_below < math.inf:
        raise InputError("--require-below takes a ratio above 0, such as 1.25.")
    if require_below and dry_run:
        raise InputError("A dry run measures nothing, so it cannot meet --require-below. Leave one out.")
    grid = standard_grid(models, options, db)
    if dry_run:
        click.echo(standard_text())
        titration.print_forecast(grid, db)
        return
    outcome = asyncio.run(
        run_titration(grid, db, RunOptions(showing, release_held, command=continuing_command()))
    )
    results = titration.print_result(outcome, db, form, full)
    if require_below:
        titration.require_below(require_below, [model.title for model in grid.models], results)
