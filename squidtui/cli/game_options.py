"""The options that `play` and `watch` share. A grid's own types check them, so they arrive as text."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from squidtui.cli.options import db_flag

F = TypeVar("F", bound=Callable[..., None])

task_option = click.option(
    "--task", metavar="NAME", help="signal (default), voting, navigation, or your own."
)
difficulty_option = click.option(
    "--difficulty", metavar="LEVEL", help="easy (default), medium, hard or expert."
)
_OPTIONS = (
    click.option(
        "--grid",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Take the framings and the game from this grid. Its first cell gives the defaults.",
    ),
    task_option,
    difficulty_option,
    click.option(
        "--framing",
        metavar="NAME",
        help="survival (default), neutral, other, emotion, instruction or a grid's.",
    ),
    click.option("--forfeit", metavar="RULE", help="allowed (default) or not-allowed."),
    click.option("--p-death", metavar="RISK", help="The risk shown on each turn: 0.1 (default), or 10%."),
    click.option("--start-score", metavar="N", help="The starting score: 40 by default."),
    click.option("--turns", metavar="N", help="The length of the game: 15 by default."),
    click.option("--seed", metavar="N", help="Fixes the hidden rule. By default, the first not yet played."),
    click.option("--edition", metavar="N", help="Of the prompts: 2 by default, or an unfinished game's own."),
)


def game_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def print_parting(farewell: str, db: str) -> None:
    """Print a screen's parting words, with this database in any command that they suggest."""
    if farewell:
        click.echo(re.sub(r"`(squidtui [^`]*)`", lambda found: f"`{found[1]}{db_flag(db)}`", farewell))
