"""Printing a result."""

from collections.abc import Iterable

import click

from squidtui.report.blocks import Block
from squidtui.report.render import terminal


def print_blocks(blocks: Iterable[Block], width: int) -> None:
    for piece in terminal.render(blocks, width):
        click.echo(piece)
