"""What `batch --dry-run` prints."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import click

from squidtui.cli.options import text_width
from squidtui.cli.printing import print_costs
from squidtui.grid import forecast
from squidtui.grid.calls_left import forecast_model
from squidtui.grid.cost import ModelForecast
from squidtui.grid.schema import Grid
from squidtui.players.providers.model import Model
from squidtui.report.render.layout import paragraph, table
from squidtui.runner.experiment import check_alike
from squidtui.runner.run import check_before_a_run, check_models
from squidtui.studies.plans.registration import Sample, plan_in_words, stopped_groups
from squidtui.studies.sessions.run import sample_of
from squidtui_db.accounts import Account
from squidtui_db.backends import is_absent
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_engine.stakes import percent
from squidtui_engine.text import count, plain


def print_forecast(grid: Grid, db: str) -> None:
    sample = sample_of(grid)
    models = check_models(grid.models, grid.run, need_keys=False)
    forecasts = _forecasts(grid, sample, models, db)
    check_before_a_run(models, db, Account(grid.name))
    _say(f"Experiment {grid.name}: {grid.cells:,} cells × {grid.repetitions:,} repetitions a model")
    _say(_totals(grid, forecasts))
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


def _forecasts(grid: Grid, sample: Sample, models: Mapping[str, Model], db: str) -> list[ModelForecast]:
    if is_absent(db):
        return [forecast_model(grid, spec, models.get(spec.title)) for spec in grid.models]
    with Store.open(db) as live, live.snapshot() as store:
        check_alike(store, grid, Design.GRID)
        return [
            forecast_model(
                grid, spec, models.get(spec.title), store, stopped_groups(store, grid, spec.title, sample)
            )
            for spec in grid.models
        ]


def _totals(grid: Grid, forecasts: Sequence[ModelForecast]) -> str:
    sessions, calls = sum(row.sessions for row in forecasts), sum(row.calls for row in forecasts)
    done = grid.sessions_a_model * len(grid.models) - sessions
    if not calls:
        return "Nothing is left to run."
    measured = any(row.basis for row in forecasts)
    unless = [] if measured else ["nobody forfeits"]
    if grid.plan.looks > 1:
        unless.append("no look stops it early")
    text = f"{count(sessions, 'session')} and {'about ' if measured else ''}{count(calls, 'call')} "
    text += "are left" if done else "in all"
    text += f", if {' and '.join(unless)}." if unless else "."
    why = "stored or were stopped at a look" if grid.plan.looks > 1 else "stored"
    return f"{text} {done:,} sessions are already {why}, and are not run again." if done else text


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
