"""Printing results and forecasts of cost."""

import os
from collections.abc import Iterable, Sequence

import click

from squidtui.cli.options import text_width
from squidtui.grid.cost import ModelForecast, cost_of, notes_on
from squidtui.report import records
from squidtui.report.answer import full_text, short_text
from squidtui.report.blocks import Block
from squidtui.report.render import terminal
from squidtui.report.render.layout import paragraph, table
from squidtui.report.result import GroupResult
from squidtui_engine.exclusions import Exclusion
from squidtui_engine.text import plain


def print_blocks(blocks: Iterable[Block], width: int) -> None:
    for piece in terminal.render(blocks, width):
        click.echo(piece)


def print_excluded(excluded: Iterable[Exclusion]) -> None:
    """Return the notice beside a result that is for a program."""
    for row in excluded:
        click.echo(str(row), err=True)


def print_results(
    results: Sequence[GroupResult], excluded: Sequence[Exclusion], form: str, full: bool, more: str
) -> None:
    """`more` says how to get the full text. Beside JSON or CSV, warnings go to standard error."""
    if form == "text":
        width, coloured = text_width(), not os.environ.get("NO_COLOR")  # click drops colour in a pipe
        for piece in (
            full_text(results, excluded, width)
            if full
            else [short_text(results, excluded, more, width, coloured)]
        ):
            click.echo(piece)
        return
    click.echo(records.as_json(results, excluded) if form == "json" else records.as_csv(results), nl=False)
    print_excluded(excluded)
    for result in results:
        for caution in result.cautions:
            click.echo(plain(f"Warning, {result.name.label}: {caution}"), err=True)


def print_costs(forecasts: Sequence[ModelForecast], cap: float | None) -> None:
    rows = [[row.spec.title, f"{row.calls:,}", f"{row.input_tokens:,}", cost_of(row)] for row in forecasts]
    click.echo(table(["Model", "Calls", "Input tokens", "Cost"], rows, text_width(), "~>>>"))
    for note in notes_on(forecasts, cap):
        click.echo(f"\n{paragraph(note, text_width())}")
