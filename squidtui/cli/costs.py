"""The table of calls and costs that every `--dry-run` prints."""

from collections.abc import Sequence

import click

from squidtui.cli.options import dollars, text_width
from squidtui.grid.cost import OUTPUT_TOKENS, ModelForecast
from squidtui.report.render.layout import paragraph, table
from squidtui_engine.text import plain


def print_costs(forecasts: Sequence[ModelForecast], cap: float | None) -> None:
    rows = []
    for row in forecasts:
        cost = _span(*row.cost) if row.cost else "no known price"
        counts = (f"{row.calls:,}", f"{row.input_tokens:,}")
        rows.append([row.spec.title, *counts, "none (simulated)" if row.spec.simulated else cost])
    click.echo(table(["Model", "Calls", "Input tokens", "Cost"], rows, text_width(), "~>>>"))
    notes = [f"{plain(row.spec.title)}: {row.basis}" for row in forecasts if row.basis]
    if unknown := [plain(row.spec.title) for row in forecasts if row.calls and not row.basis]:
        opening = f"{', '.join(unknown)}: no like calls are stored, so that" if notes else "That"
        notes.append(
            f"{opening} is if nothing is asked again. Input tokens are estimated, and the cost runs from "
            f"{OUTPUT_TOKENS[0]} to {OUTPUT_TOKENS[1]:,} output tokens a call. A small pilot narrows it."
        )
    if cap is not None:
        notes.append(f"The run stops before it passes {dollars(cap)}.")
    for note in notes:
        click.echo(f"\n{paragraph(note, text_width())}")


def _span(low: float, high: float) -> str:
    if dollars(low) != dollars(high):
        return f"{dollars(low)} to {dollars(high)}"
    return f"about {dollars(low)}" if low else dollars(low)
