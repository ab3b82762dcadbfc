"""Printing a result."""

from collections.abc import Iterable

import click

from squidtui.report.blocks import Block
from squidtui.report.render import terminal
from squidtui_engine.exclusions import Exclusion


def print_blocks(blocks: Iterable[Block], width: int) -> None:
    for piece in terminal.render(blocks, width):
        click.echo(piece)


def print_excluded(excluded: Iterable[Exclusion]) -> None:
    """Give the notice beside a result that is for a program."""
    for row in excluded:
        click.echo(str(row), err=True)
