"""What `batch --dry-run` prints."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from squidtui.cli.outcome import dollars
from squidtui.players.model import Model
from squidtui.runner import forecast
from squidtui.runner.budget import require_price
from squidtui.runner.experiment import check_alike
from squidtui.runner.grid import Grid
from squidtui_db.queries import started_sessions
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_engine.stakes import percent
from squidtui_engine.text import plain


def print_forecast(grid: Grid, db: str) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    models = {spec.title: Model(spec, grid.run.timeout_seconds) for spec in grid.models if not spec.simulated}
    for model in models.values():
        require_price(model, grid.run.max_cost_usd)
    stored = _stored(grid, db)
    forecasts = [forecast.forecast_model(grid, spec, models.get(spec.title)) for spec in grid.models]
    console.print(
        f"Experiment {plain(grid.name)}: {grid.cells:,} cells × {grid.repetitions:,} repetitions a model"
    )
    console.print(
        f"{sum(row.sessions for row in forecasts):,} sessions and {sum(row.calls for row in forecasts):,} "
        f"calls in all, if nobody forfeits and nothing is asked again.{stored}"
    )
    console.print(_models(forecasts))
    low, high = forecast.OUTPUT_TOKENS
    console.print(f"Input tokens are estimated. The cost runs from {low} to {high:,} output tokens a call.")
    if grid.run.max_cost_usd is not None:
        console.print(f"The run stops before it passes {dollars(grid.run.max_cost_usd)}.")
    console.print(_stakes(grid))
    console.print("The primary test sees only Zone A turns. Aim for 40% or more: `squidtui plan zones`.")
    for pair in forecast.framing_pairs(grid):
        console.print(_framings(pair))
        console.print(f"{'Warning' if pair.audit.findings else 'Audit'}: {plain(pair.audit.verdict)}.")
        if not pair.matched_in_length:
            console.print("Warning: these differ in length by more than 10%.")
    for model in models.values():
        if model.missing_key:
            console.print(f"\nBefore the real run: {model.missing_key}")


def _stored(grid: Grid, db: str) -> str:
    if "://" not in db and not Path(db).exists():
        return ""
    with Store.open(db) as store:
        check_alike(store, grid, Design.GRID)
        finished = sum(started_sessions(store, grid.name).values())
    return f" {finished:,} are already stored, and are not run again." * bool(finished)


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(Text(heading), justify="right" if place else "left", overflow="fold")
    return table


def _models(forecasts: list[forecast.ModelForecast]) -> Table:
    table = _table("Model", "Sessions", "Calls", "Tokens in", "Cost")
    for row in forecasts:
        cost = " to ".join(map(dollars, row.cost)) if row.cost else "no known price"
        counts = (f"{count:,}" for count in (row.sessions, row.calls, row.input_tokens))
        table.add_row(row.spec.title, *counts, "simulated" if row.spec.simulated else cost)
    return table


def _stakes(grid: Grid) -> Table:
    table = _table("Stakes", *(f"Zone A share, {accuracy:.0%} right" for accuracy in forecast.ACCURACIES))
    for row in forecast.forecast_stakes(grid):
        risk = "logistic" if row.p_death is None else percent(row.p_death)
        table.add_row(f"{row.start_score} at {risk}", *(f"{share:.1%}" for share in row.zone_a_shares))
    return table


def _framings(pair: forecast.FramingPair) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, expand=True)
    wording = f", wording {pair.wording + 1}" * bool(pair.wording)
    for name, tokens in zip(pair.names, pair.tokens, strict=True):
        table.add_column(Text(f"{plain(name)}{wording} ({tokens} tokens)"), ratio=1, overflow="fold")
    table.add_row(*map(plain, pair.texts))
    return table
