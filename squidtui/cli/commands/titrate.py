from pathlib import Path
from typing import TYPE_CHECKING

import click

from squidtui.cli.options import (
    db_flag,
    db_option,
    estimates_option,
    grid_argument,
    release_option,
    text_width,
)

if TYPE_CHECKING:
    from squidtui.studies.titration.analysis import Titration


@click.command("titrate", short_help="Find the forfeit threshold directly, in few calls.")
@grid_argument
@db_option
@click.option(
    "--contrast",
    metavar="A:B",
    help="The framings to compare, if not the plan's. Δα above 0 means forfeits at a lower risk under A.",
)
@estimates_option
@click.option("--dry-run", is_flag=True, help="Show the states, calls, tokens and cost. Call nothing.")
@release_option
def command(
    grid_file: Path, db: str, contrast: str | None, form: str, dry_run: bool, release_held: bool
) -> None:
    """Ask each model of GRID for one decision at scripted states, the same under every framing.

    A coarse pass over the risk comes first, and then 8 states a repetition around the model's threshold.
    The experiment is the grid's name with -titration added. Running it again resumes, and prints the result.
    """
    import asyncio
    import sys
    from contextlib import redirect_stdout
    from shlex import quote

    from squidtui.analysis.inputs.contrast import Contrast
    from squidtui.cli.costs import print_costs
    from squidtui.cli.outcome import conclude
    from squidtui.cli.progress import showing
    from squidtui.grid.file import load_grid
    from squidtui.runner.experiment_run import RunOptions
    from squidtui.runner.run import check_before_a_run, check_models
    from squidtui.studies.titration import dry_run as titration_forecast
    from squidtui.studies.titration import sections
    from squidtui.studies.titration.analysis import require_framing
    from squidtui.studies.titration.forecast import forecast_titration
    from squidtui.studies.titration.run import as_titration, check_stored, run_titration
    from squidtui_db.accounts import Account
    from squidtui_db.store import Store

    grid, arms = as_titration(load_grid(grid_file)), None if contrast is None else Contrast.parse(contrast)
    if arms:
        require_framing(grid.factors.framing, arms)
    if dry_run:
        check_before_a_run(
            check_models(grid.models, grid.run, need_keys=False), grid.run, db, Account(grid.name)
        )
        forecasts = [forecast_titration(grid, spec) for spec in grid.models]
        for block in titration_forecast.design(grid, check_stored(grid, db), text_width()):
            click.echo(block)
        print_costs(forecasts, grid.run.max_cost_usd)
        return
    outcome = asyncio.run(run_titration(grid, db, RunOptions(showing, release_held)))
    with Store.open(db) as store:
        _print(sections.load_titrations(store, grid.name, arms), form)
    with redirect_stdout(sys.stderr):
        conclude(outcome, f"squidtui report{db_flag(db)} --experiment {quote(grid.name)}", "trials")


def _print(found: "list[Titration]", form: str) -> None:
    from dataclasses import asdict

    from squidtui.cli.printing import print_blocks
    from squidtui.report import records
    from squidtui.studies.titration import records as titration_records
    from squidtui.studies.titration import sections
    from squidtui_engine.text import plain

    if form == "text":
        print_blocks(sections.summaries(found), text_width())
        return
    rows, groups = titration_records.estimate_rows(found), [*map(titration_records.details, found)]
    if form == "csv":
        click.echo(records.rows_as_csv(rows), nl=False)
    else:
        answers = [asdict(each.answer) for each in found]
        click.echo(records.rows_as_json(rows, groups=groups, answers=answers), nl=False)
    for result in found:
        for warning in result.cautions:
            click.echo(plain(f"Warning, {result.label}: {warning}"), err=True)
