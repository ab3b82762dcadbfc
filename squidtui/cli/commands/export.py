from importlib.util import find_spec
from pathlib import Path

import click

from squidtui.cli.options import db_option, experiment_option
from squidtui_engine.errors import InputError


@click.command("export", short_help="Write the data as CSV and JSON, with an R script.")
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    default="export",
    show_default=True,
    help="The folder.",
)
@click.option("--inspect", is_flag=True, help="Also write logs for Inspect AI. It needs squidtui[inspect].")
@experiment_option
@db_option
def command(out: Path, inspect: bool, experiment: str | None, db: str) -> None:
    """Write sessions.csv, turns.csv, calls.jsonl and analysis.R. It works during a run.

    It adds the files of any titration, codes and human pilot.
    """
    from squidtui.data.export import MoreFiles, export
    from squidtui_db.store import Store

    more: MoreFiles | None = None
    if inspect:
        if not find_spec("inspect_ai"):
            raise InputError("--inspect needs Inspect AI. Install it with: pip install 'squidtui[inspect]'")
        from squidtui.for_inspect.logs import logs

        more = logs
    with Store.open(db) as store:
        written = export(store, out, experiment and store.experiment(experiment).name, more)
    for name, rows in written.rows.items():
        click.echo(
            f"{out / name}"
            + ("" if rows is None else f": {rows:,} {'samples' if name.endswith('.eval') else 'rows'}")
        )
    for notice in written.notices:
        click.echo(notice)
