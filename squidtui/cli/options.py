"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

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
    from shutil import get_terminal_size

    return min(max(get_terminal_size().columns, 80), 100)


def db_flag(db: str) -> str:
    """Give what a suggested command needs in order to use the same database. A URL may hold a password."""
    from shlex import quote

    if db == DEFAULT_DB:
        return ""
    return " --db URL" if db.startswith("postgres") and "://" in db else f" --db {quote(db)}"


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
