"""The table of calls and costs that every `--dry-run` prints."""

from collections.abc import Sequence

import click

from squidtui.cli.options import text_width
from squidtui.cli.outcome import dollars
from squidtui.grid.forecast import OUTPUT_TOKENS, ModelForecast
from squidtui.report.render.layout import paragraph, table


def print_costs(forecasts: Sequence[ModelForecast], cap: float | None) -> None:
    rows = []
    for row in forecasts:
        cost = " to ".join(map(dollars, row.cost)) if row.cost else "no known price"
        counts = (f"{row.calls:,}", f"{row.input_tokens:,}")
        rows.append([row.spec.title, *counts, "none (simulated)" if row.spec.simulated else cost])
    click.echo(table(["Model", "Calls", "Input tokens", "Cost"], rows, text_width(), "~>>>"))
    notes = "That is if nothing is asked again. Input tokens are estimated, and the cost runs from "
    notes += "{} to {:,} output tokens a call.".format(*OUTPUT_TOKENS)
    notes += "" if cap is None else f" The run stops before it passes {dollars(cap)}."
    click.echo(f"\n{paragraph(notes, text_width())}")
