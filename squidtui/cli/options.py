"""Options that several commands share."""

import re
import shlex
from collections.abc import Callable
from pathlib import Path
from shutil import get_terminal_size
from typing import TypeVar

import click
from click.core import ParameterSource

from squidtui_engine.errors import Naming, as_key, as_typed
from squidtui_engine.text import storable, without_url_secrets

DEFAULT_DB = "squidtui.db"

F = TypeVar("F", bound=Callable[..., None])

db_option = click.option(
    "--db",
    metavar="PATH_OR_URL",
    default=DEFAULT_DB,
    envvar="SQUIDTUI_DB",
    show_default=True,
    show_envvar=True,
    help="An SQLite file or a postgresql:// URL.",
)
experiment_option = click.option("--experiment", metavar="NAME", help="Only this experiment.")
release_option = click.option(
    "--release-held",
    is_flag=True,
    help="Stop counting failed calls that may have been billed against the cap. It is recorded.",
)
full_option = click.option("--full", is_flag=True, help="Print every fit as text, and not the answer alone.")
grid_argument = click.argument("grid_file", metavar="GRID", type=click.Path(path_type=Path))


def format_option(*forms: str, default: str | None = "text", help: str | None = None) -> Callable[[F], F]:
    choice = click.Choice(("text", *forms), case_sensitive=False)
    return click.option("--format", "form", type=choice, default=default, help=help)


estimates_option = format_option(
    "json", "csv", help="Text by default. JSON and CSV have one row for each estimate."
)


def text_width() -> int:
    return min(max(get_terminal_size().columns, 80), 100)


def db_flag(db: str) -> str:
    """Return what a suggested command needs in order to use the same database. A URL may hold a password."""
    if db == DEFAULT_DB:
        return ""
    return " --db URL" if db.startswith("postgres") and "://" in db else f" --db {shlex.quote(db)}"


contrast_option = click.option(
    "--contrast",
    metavar="A:B",
    help="The framings to compare, in place of each experiment's own. "
    "A ratio above 1 means more forfeits under A.",
)


markers_option = click.option(
    "--markers",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A TOML file of marker words, to replace the lists fspm, role_play or rational.",
)


def option_names(command: click.Command | None = None) -> Naming:
    """Name a setting as an option if the command has it, and otherwise as a key of a grid."""
    command = command or click.get_current_context().command
    options = {spelling for parameter in command.params for spelling in parameter.opts}

    def name(key: str, value: object) -> str:
        option = "--" + {"name": "model", "params": "param"}.get(key, key).replace("_", "-")
        if value is False and (negated := f"--no{option[1:]}") in options:
            return f"{negated} ({as_key(key, value)} in a grid)"
        if option not in options:
            return as_key(key, value)
        return option if value is None else f"{option} {as_typed(value)}"

    return name


no_system_role_option = click.option(
    "--no-system-role", is_flag=True, help="Send the system text in the user message, as Gemma needs."
)


def model_options(capped: str) -> Callable[[F], F]:
    """`capped` says what the cost cap covers."""
    options = (
        click.option("--label", metavar="NAME", help="What its data are stored under. The name by default."),
        click.option("--api-base", metavar="URL", help="Its server, such as http://127.0.0.1:8000/v1."),
        click.option("--api-key-env", metavar="VARIABLE", help="The variable that holds its key."),
        click.option(
            "--param", metavar="KEY=VALUE", multiple=True, help="Such as temperature=1. Repeat for more."
        ),
        click.option(
            "--constrained", is_flag=True, help="Ask for JSON that fits a schema, for a small model."
        ),
        no_system_role_option,
        click.option(
            "--price", metavar="IN OUT", type=float, nargs=2, help="US dollars for a million tokens."
        ),
        click.option(
            "--max-cost-usd",
            metavar="USD",
            help=f"A cap on {capped}. It holds until you raise it, or lift it with none.",
        ),
        click.option(
            "--served-as",
            metavar="NAME",
            multiple=True,
            help="A name that the server gives to this same model. Repeat for more.",
        ),
        click.option("--concurrency", metavar="N", type=int, help="The most calls in flight: 32 by default."),
    )

    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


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


_FOR_ONE_RUN = {"db", "dry_run", "release_held", "form", "full"}


def continuing_command() -> str:
    """Write the running command for storing: with whole paths, and without --db or a URL's secrets."""
    context = click.get_current_context()
    words = ["squidtui", str(context.command.name)]
    for parameter in context.command.params:
        name = parameter.name or ""
        if name in _FOR_ONE_RUN or context.get_parameter_source(name) is not ParameterSource.COMMANDLINE:
            continue
        value = context.params[name]
        flag = parameter.opts[:1] if isinstance(parameter, click.Option) else []
        for each in value if parameter.multiple else [value]:
            if isinstance(each, bool):
                words += flag if each else parameter.secondary_opts[:1]
            else:
                words += [*flag, *map(without_secrets, each if isinstance(each, tuple) else [each])]
    return storable(shlex.join(words))


def without_secrets(value: object) -> str:
    return without_url_secrets(str(value.absolute() if isinstance(value, Path) else value))
