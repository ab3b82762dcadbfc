"""What `titrate` and `measure` print."""

import sys
from contextlib import redirect_stdout
from shlex import quote

import click

from squidtui.cli.options import db_flag, text_width
from squidtui.cli.outcome import print_counts, print_dates, print_next
from squidtui.cli.printing import print_blocks, print_costs, print_results
from squidtui.data.results import findings
from squidtui.grid.titration import TitrationGrid
from squidtui.report.blocks import Paragraph
from squidtui.runner.outcome import Outcome
from squidtui.stats.plan import Contrast
from squidtui.studies.base import Query
from squidtui.studies.staircase.run import design_in_words, forecast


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
    results, excluded = findings(Query(db, outcome.experiment, contrast))
    if results or excluded or form != "text":
        more = "For the detail, run it again with --full. A finished run makes no more calls."
        print_results(results, excluded, form, full, more)
    with redirect_stdout(sys.stdout if form == "text" else sys.stderr):
        print_dates(outcome)
    with redirect_stdout(sys.stderr):
        print_next(outcome, f"squidtui report{db_flag(db)} --experiment {quote(outcome.experiment)}")
