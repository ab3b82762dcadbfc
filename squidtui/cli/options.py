"""Options that several commands share."""

from pathlib import Path

import click

DEFAULT_DB = "squidtui.db"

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
grid_argument = click.argument("grid_file", metavar="GRID", type=click.Path(path_type=Path))


def db_flag(db: str) -> str:
    """Give what a suggested command needs in order to use the same database. A URL may hold a password."""
    from shlex import quote

    if db == DEFAULT_DB:
        return ""
    return " --db URL" if db.startswith("postgres") and "://" in db else f" --db {quote(db)}"
