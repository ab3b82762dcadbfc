"""The table of calls and costs that every `--dry-run` prints."""

from collections.abc import Sequence

import click

from squidtui.cli.options import text_width
from squidtui.grid.cost import ModelForecast
from squidtui.grid.cost_words import cost_of, notes_on
from squidtui.report.render.layout import paragraph, table


def print_costs(forecasts: Sequence[ModelForecast], cap: float | None) -> None:
    rows = [[row.spec.title, f"{row.calls:,}", f"{row.input_tokens:,}", cost_of(row)] for row in forecasts]
    click.echo(table(["Model", "Calls", "Input tokens", "Cost"], rows, text_width(), "~>>>"))
    for note in notes_on(forecasts, cap):
        click.echo(f"\n{paragraph(note, text_width())}")
