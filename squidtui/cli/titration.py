"""What `titrate` and `measure` print."""

import sys
from contextlib import nullcontext, redirect_stdout
from dataclasses import asdict
from shlex import quote

import click

from squidtui.analysis.inputs.contrast import Contrast
from squidtui.cli.costs import print_costs
from squidtui.cli.options import db_flag, text_width
from squidtui.cli.outcome import print_counts, print_next
from squidtui.cli.printing import print_blocks, print_excluded
from squidtui.grid.schema import Grid
from squidtui.report import records, text
from squidtui.report.sections.excluded import notice
from squidtui.runner.outcome import Outcome
from squidtui.runner.run import check_before_a_run, check_models
from squidtui.studies.titration import dry_run, sections
from squidtui.studies.titration import records as titration_records
from squidtui.studies.titration.analysis import Titration
from squidtui.studies.titration.forecast import forecast_titration
from squidtui.studies.titration.run import check_stored, sample_of
from squidtui_db.accounts import Account
from squidtui_db.backends import is_absent
from squidtui_db.exclusions import stored_exclusions
from squidtui_db.store import Store
from squidtui_engine.exclusions import Exclusion
from squidtui_engine.text import plain


def print_forecast(grid: Grid, db: str) -> None:
    sample_of(grid)
    models = check_models(grid.models, grid.run, need_keys=False)
    check_before_a_run(models, grid.run, db, Account(grid.name))
    for block in dry_run.design(grid, check_stored(grid, db), text_width()):
        click.echo(block)
    with nullcontext() if is_absent(db) else Store.open(db) as store:
        forecasts = [forecast_titration(grid, spec, models.get(spec.title), store) for spec in grid.models]
    print_costs(forecasts, grid.run.max_cost_usd)
    for missing in filter(None, (model.missing_key for model in models.values())):
        click.echo(f"Before the real run: {missing}")


def print_result(outcome: Outcome, db: str, form: str, full: bool, contrast: Contrast | None = None) -> None:
    """The result goes to standard output, and how the run went to standard error."""
    with redirect_stdout(sys.stderr):
        print_counts(outcome, "trials")
        click.echo()
    with Store.open(db) as store:
        found = sections.load_titrations(store, outcome.experiment, contrast)
        excluded = stored_exclusions(store, outcome.experiment)
    if form != "text":
        _print_records(found, excluded, form)
    elif full:
        print_blocks([*notice(excluded, not found), *sections.summaries(found)], text_width())
    elif found or excluded:
        more = "For every fit, run it again with --full. A finished run makes no more calls."
        click.echo(text.short_answer([*map(sections.headline, found)], more, text_width(), excluded))
    with redirect_stdout(sys.stderr):
        print_next(outcome, f"squidtui report{db_flag(db)} --experiment {quote(outcome.experiment)}")


def _print_records(found: list[Titration], excluded: list[Exclusion], form: str) -> None:
    rows, groups = titration_records.estimate_rows(found), [*map(titration_records.details, found)]
    if form == "csv":
        click.echo(records.rows_as_csv(rows), nl=False)
    else:
        answers = [asdict(each.answer) for each in found]
        left_out = [*map(asdict, excluded)]
        click.echo(records.rows_as_json(rows, groups=groups, answers=answers, excluded=left_out), nl=False)
    print_excluded(excluded)
    for result in found:
        for warning in result.cautions:
            click.echo(plain(f"Warning, {result.label}: {warning}"), err=True)
