from pathlib import Path

import click

from squidtui.cli.options import db_option, experiment_option


@click.command("export", short_help="Write the data as CSV and JSON, with an R script.")
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    default="export",
    show_default=True,
    help="The folder.",
)
@experiment_option
@db_option
def command(out: Path, experiment: str | None, db: str) -> None:
    """Write sessions.csv, turns.csv, calls.jsonl and analysis.R. It works during a run.

    It adds the files of any titration, codes and human pilot.
    """
    from squidtui.data.export import export
    from squidtui_db.store import Store

    with Store.open(db) as store:
        written = export(store, out, experiment and store.experiment(experiment).name)
    for name, rows in written.rows.items():
        click.echo(f"{out / name}" + ("" if rows is None else f": {rows:,} rows"))
    for notice in written.notices:
        click.echo(notice)
