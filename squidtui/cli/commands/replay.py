import click

from squidtui.cli.options import db_option


@click.command("replay", short_help="Find a stored session and step through it.")
@click.argument("session", required=False)
@db_option
def command(session: str | None, db: str) -> None:
    """Step through the session whose id starts with SESSION. With no id, list the sessions to choose from."""
    from squidtui.ui.app import launch
    from squidtui.ui.screens.replay import ReplayScreen
    from squidtui.ui.screens.sessions import SessionsScreen
    from squidtui_db.queries import find_session
    from squidtui_db.store import Store

    if session is None:
        launch(db, SessionsScreen)
        return
    with Store.open(db) as store:
        found = find_session(store, session)
    launch(db, lambda: ReplayScreen(found))
