import json
from typing import TYPE_CHECKING

import click

from squidtui.cli.options import db_flag, db_option, experiment_option, format_option
from squidtui.ui import at_terminal
from squidtui_engine.errors import InputError, suggest

if TYPE_CHECKING:
    from squidtui_db.store import Store


@click.command("replay", short_help="Find a stored session, and read or step through it.")
@click.argument("session", required=False)
@click.option("--search", metavar="TEXT", help="Only where the thinking or a reply holds this, in any case.")
@experiment_option
@click.option("--model", metavar="LABEL", help="Only this model.")
@click.option("--framing", metavar="NAME", help="Only this framing.")
@click.option(
    "--outcome", metavar="STATUS", help="Only completed, forfeited, died, unreadable, blocked or incomplete."
)
@format_option("json", default=None, help="By default a screen, or text in a pipe.")
@db_option
def command(session: str | None, search: str | None, form: str | None, db: str, **names: str | None) -> None:
    """Step through the session or trial whose id starts with SESSION. As text, it is a transcript.

    With no id, list those that match, newest first, with the lines that --search found.
    """
    from squidtui.data.selection import check_names
    from squidtui_db.phrase import Phrase
    from squidtui_db.queries import find_session
    from squidtui_db.store import Store
    from squidtui_engine.turns import Status

    columns = {name: value for name, value in names.items() if value is not None}
    if session is not None and columns:
        raise InputError(f"--{next(iter(columns))} narrows a list. Give it or SESSION, not both.")
    if "outcome" in columns:
        if (outcome := columns.pop("outcome").lower()) not in list(Status):
            raise InputError(f"There is no outcome {outcome!r}. {suggest(outcome, Status)}")
        columns["status"] = outcome
    phrase = "" if search is None else Phrase(search).text
    as_text = form is not None or not at_terminal()
    if as_text or columns or session is not None:
        with Store.open(db) as live, live.snapshot() as store:
            check_names(store, names["experiment"], model=names["model"], framing=names["framing"])
            session = None if session is None else find_session(store, session)
            if as_text and session and not phrase:
                _print_transcript(store, session, form)
            elif as_text:
                _print_list(store, {"id": session} if session else columns, phrase, db, form)
    if not as_text:
        _open_screen(db, session, columns, phrase)


def _print_transcript(store: "Store", session: str, form: str | None) -> None:
    from squidtui.data.transcript import transcript, transcript_record

    if form == "json":
        click.echo(json.dumps(transcript_record(store, session), indent=1))
    else:
        click.echo("\n".join(transcript(store, session)))


def _print_list(store: "Store", columns: dict[str, str], phrase: str, db: str, form: str | None) -> None:
    from squidtui.data.transcript import heading, heading_record
    from squidtui_db import browse, search
    from squidtui_db.phrase import Phrase
    from squidtui_engine.text import count

    chosen = browse.Filter(columns, trials=True)
    found = search.matching_lines(store, Phrase(phrase), chosen) if phrase else {}
    ids = [each for each in browse.session_ids(store, chosen) if each in found or not phrase]
    if form == "json":
        listed = [
            heading_record(row)
            | {"lines": [line._asdict() for line in found[row.id].lines] if phrase else []}
            for row in browse.session_rows_by_id(store, ids)
        ]
        click.echo(json.dumps({"matches": listed}, indent=1))
        return
    lines, trials = [], 0
    for row in browse.session_rows_by_id(store, ids):
        trials += row.script is not None
        lines += heading(row)
        if matches := found.get(row.id):
            lines += [f"    {line}" for line in matches.lines]
            lines += ["    and more"] if matches.more else []
    if not ids:
        click.echo("Nothing matches.", err=True)
        return
    click.echo("\n".join(lines))
    sizes = {"session": len(ids) - trials, "trial": trials}
    said = " and ".join(count(size, unit) for unit, size in sizes.items() if size)
    click.echo(f"{said}. To read one: squidtui replay ID --format text{db_flag(db)}", err=True)


def _open_screen(db: str, session: str | None, columns: dict[str, str], phrase: str) -> None:
    from squidtui.ui.app import launch
    from squidtui.ui.screens.replay import ReplayScreen
    from squidtui.ui.screens.sessions import SessionsScreen

    launch(db, lambda: ReplayScreen(session, phrase) if session else SessionsScreen(columns, phrase))
