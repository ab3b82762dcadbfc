import click

from squidtui.cli.options import db_option, format_option


@click.command("status", short_help="Say what is stored, what it cost and what is running.")
@db_option
@format_option("json", help="Text by default.")
def command(db: str, form: str) -> None:
    """Show each experiment and study: its models, sessions, calls, cost and exclusions.

    It also says whether a run is live, and gives the command that continues it. It works during a run.
    """
    import json

    from squidtui.cli.status_output import as_document, as_lines
    from squidtui.data.status import status
    from squidtui_db.store import Store

    with Store.open(db) as store:
        found = status(store)
    if form == "json":
        click.echo(json.dumps(as_document(found, db), indent=2))
    else:
        click.echo("\n".join(as_lines(found, store.name, db)))
