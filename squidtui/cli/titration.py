"""What `titrate` and `measure` print."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from shlex import quote

import click

from squidtui.analysis.inputs.contrast import Contrast
from squidtui.cli.costs import print_costs
from squidtui.cli.options import db_flag, text_width
from squidtui.cli.outcome import print_counts, print_dates, print_next
from squidtui.cli.printing import print_blocks, print_excluded
from squidtui.data.answers import findings
from squidtui.grid.titration import TitrationGrid
from squidtui.report import records, text
from squidtui.report.blocks import Paragraph
from squidtui.report.sections.excluded import notice
from squidtui.runner.outcome import Outcome
from squidtui.studies.staircase.run import design_in_words, forecast
from squidtui_db.exclusions import stored_exclusions
from squidtui_db.store import Store
from squidtui_engine.text import plain


def print_forecast(grid: TitrationGrid, db: str) -> None:
    forecasts = forecast(grid, db)
    print_blocks(map(Paragraph, design_in_words(grid)), text_width())
    click.echo()
    print_costs(forecasts, grid.run.max_cost_usd)


def print_result(outcome: Outcome, db: str, form: str, full: bool, contrast: Contrast | None = None) -> None:
    """The result goes to standard output, and how the run went to standard error."""
    with redirect_stdout(sys.stderr):
        print_counts(outcome, "questions")
        click.echo()
    with Store.open(db) as store:
        found = findings(store, outcome.experiment, contrast)
        excluded = stored_exclusions(store, outcome.experiment)
    if form == "csv":
        click.echo(records.rows_as_csv(found.estimates), nl=False)
    elif form == "json":
        answers, left_out = [asdict(each.answer) for each in found.headlines], [*map(asdict, excluded)]
        document = records.rows_as_json(
            found.estimates, groups=found.groups, answers=answers, excluded=left_out
        )
        click.echo(document, nl=False)
    elif full:
        print_blocks([*notice(excluded, not found.headlines), *found.details()], text_width())
    elif found.headlines or excluded:
        more = "For the detail, run it again with --full. A finished run makes no more calls."
        click.echo(text.short_answer(found.headlines, more, text_width(), excluded))
    if form != "text":
        print_excluded(excluded)
        for answer in (each.answer for each in found.headlines):
            for warning in answer.warnings:
                click.echo(plain(f"Warning, {answer.group}: {warning}"), err=True)
    with redirect_stdout(sys.stdout if form == "text" else sys.stderr):
        print_dates(outcome)
    with redirect_stdout(sys.stderr):
        print_next(outcome, f"squidtui report{db_flag(db)} --experiment {quote(outcome.experiment)}")
