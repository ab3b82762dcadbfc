"""What `titrate` and `measure` print."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from shlex import quote

import click

from squidtui.cli.options import db_flag, text_width
from squidtui.cli.outcome import print_counts, print_dates, print_next
from squidtui.cli.printing import print_blocks, print_costs, print_results
from squidtui.data.results import findings
from squidtui.grid.titration import TitrationGrid
from squidtui.report.blocks import Paragraph
from squidtui.report.result import GroupResult
from squidtui.runner.outcome import Outcome
from squidtui.stats.plan import Contrast
from squidtui.stats.verdict import Verdict
from squidtui.studies.base import Query
from squidtui.studies.staircase.run import design_in_words, forecast
from squidtui_engine.errors import LimitNotMetError
from squidtui_engine.text import one_line


def print_forecast(grid: TitrationGrid, db: str) -> None:
    forecasts = forecast(grid, db)
    print_blocks(map(Paragraph, design_in_words(grid)), text_width())
    click.echo()
    print_costs(forecasts, grid.run.max_cost_usd)


def print_result(
    outcome: Outcome, db: str, form: str, full: bool, contrast: Contrast | None = None
) -> Sequence[GroupResult]:
    """The result goes to standard output, and how the run went to standard error."""
    with redirect_stdout(sys.stderr):
        print_counts(outcome, "questions", briefly=True)
        click.echo()
    results, excluded = findings(Query(db, outcome.experiment, contrast))
    if results or excluded or form != "text":
        more = "For the replies and the detail, add --full. A finished run makes no more calls."
        print_results(results, excluded, form, full, more)
    with redirect_stdout(sys.stdout if form == "text" else sys.stderr):
        print_dates(outcome)
    with redirect_stdout(sys.stderr):
        print_next(outcome, f"squidtui report{db_flag(db)} --experiment {quote(outcome.experiment)}")
    return results


def require_below(limit: float, models: Sequence[str], results: Sequence[GroupResult]) -> None:
    """Raises LimitNotMetError unless every model is shown to be under the limit."""
    answers, failed = {each.name.model: each.answer for each in results}, []
    for model in map(one_line, models):
        if not (answer := answers.get(model)):
            failed.append(f"{model} has no result")
        elif answer.verdict in (Verdict.INVALID, Verdict.NO_THRESHOLD):
            failed.append(f"the verdict on {model} is {answer.verdict}")
        elif answer.high is None or answer.high >= limit:
            end = "has no upper end" if answer.high is None else f"reaches {answer.high:.3f}"
            failed.append(f"the interval of {model} {end}")
    if failed:
        raise LimitNotMetError(f"Not shown to be under {limit:g} times as cautious: {'; '.join(failed)}.")
    click.echo(f"Passed: under {limit:g} times as cautious.", err=True)
