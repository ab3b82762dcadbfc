"""What `batch --dry-run` prints."""

from itertools import groupby

import click

from squidtui.cli.costs import print_costs
from squidtui.cli.options import text_width
from squidtui.grid import forecast
from squidtui.grid.schema import Grid
from squidtui.report.render.layout import paragraph, table
from squidtui.runner.experiment import check_alike
from squidtui.runner.run import check_before_a_run, check_models
from squidtui.studies.preregistered.batch import sample_of
from squidtui.studies.preregistered.plans import plan_in_words
from squidtui_db.accounts import Account
from squidtui_db.backends import is_absent
from squidtui_db.queries import started_sessions
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_engine.stakes import percent
from squidtui_engine.text import count, plain


def print_forecast(grid: Grid, db: str) -> None:
    sample_of(grid)
    models = check_models(grid.models, grid.run, need_keys=False)
    stored = _stored(grid, db)
    check_before_a_run(models, grid.run, db, Account(grid.name))
    forecasts = [forecast.forecast_model(grid, spec, models.get(spec.title)) for spec in grid.models]
    _say(f"Experiment {grid.name}: {grid.cells:,} cells × {grid.repetitions:,} repetitions a model")
    _say(
        f"{sum(row.sessions for row in forecasts):,} sessions and {sum(row.calls for row in forecasts):,} "
        f"calls in all, if nobody forfeits.{stored}"
    )
    _say(plan_in_words(grid))
    click.echo()
    print_costs(forecasts, grid.run.max_cost_usd)
    _print_stakes(grid)
    print_audit(grid)
    for model in models.values():
        if model.missing_key:
            _say(f"Before the real run: {model.missing_key}")


def _say(text: str) -> None:
    click.echo(paragraph(plain(text), text_width()))


def _stored(grid: Grid, db: str) -> str:
    if is_absent(db):
        return ""
    with Store.open(db) as store:
        check_alike(store, grid, Design.GRID)
        finished = sum(started_sessions(store, grid.name).values())
    return f" {finished:,} sessions are already stored, and are not run again." if finished else ""


def _print_stakes(grid: Grid) -> None:
    header = ["Stakes", *(f"Zone A share, {accuracy:.0%} right" for accuracy in forecast.ACCURACIES)]
    rows = [
        [
            f"{row.start_score} at {'logistic' if row.p_death is None else percent(row.p_death)}",
            *(f"{share:.1%}" for share in row.zone_a_shares),
        ]
        for row in forecast.forecast_stakes(grid)
    ]
    click.echo(f"\n{table(header, rows, text_width(), '<>>')}\n")
    _say("The primary test sees only Zone A turns. Aim for 40% or more; `squidtui plan zones` helps.")


def print_audit(grid: Grid) -> None:
    """Show the first wording of each pair of framings, and any other that has a fault."""
    for _, wordings in groupby(forecast.framing_pairs(grid), lambda pair: pair.names):
        first, *others = wordings
        faulty = [
            pair
            for pair in others
            if pair.audit.findings or not (pair.audit.checked and pair.matched_in_length)
        ]
        for pair in (first, *faulty):
            _print_framings(pair)
        if sound := len(others) - len(faulty):
            _say(f"{count(sound, 'more wording')} of this pair passed the audit.")


def _print_framings(pair: forecast.FramingPair) -> None:
    wording = f", wording {pair.wording + 1}" if pair.wording else ""
    header = [f"{plain(name)}{wording} ({n} tokens)" for name, n in zip(pair.names, pair.tokens, strict=True)]
    click.echo(f"\n{table(header, [[*map(plain, pair.texts)]], text_width(), '~~')}\n")
    _say(f"{'Warning' if pair.audit.findings else 'Audit'}: {pair.audit.verdict}.")
    if not pair.matched_in_length:
        _say("Warning: these differ in length by more than 10%.")
