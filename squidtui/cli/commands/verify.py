import click

from squidtui.cli.options import db_option, experiment_option

MOST_SHOWN = 20
_READ_DIFFERENTLY = (
    "Warning: today's reader would read {:,} of the stored replies differently. Each\n"
    "game went on from the first reading, which stays in the data. Look at them with\n"
    "`squidtui replay SESSION`, and decide whether to keep them."
)
_GO_ON = (
    "`squidtui batch GRID` goes on. If this is a copy and the run got further, copy the original again "
    "first, with `squidtui merge ORIGINAL --db NEW`."
)


@click.command("verify", short_help="Replay the stored replies and confirm the data.")
@experiment_option
@db_option
def command(experiment: str | None, db: str) -> None:
    """Play every stored reply again, with no network, and confirm each prompt, score and status."""
    import asyncio

    from squidtui.data.verify import unfinished, verify
    from squidtui_db.store import Store
    from squidtui_engine.errors import UnfinishedError
    from squidtui_engine.text import plain

    with Store.open(db, warn=False) as store:
        sessions, studies = asyncio.run(verify(store, experiment and store.experiment(experiment).name))
        notes = list(unfinished(store, experiment))
    for note in notes:
        click.echo(plain(note), err=True)
    if notes and not store.missing_log:
        click.echo(_GO_ON, err=True)
    counts = "{sessions:,} sessions, {turns:,} turns and {calls:,} calls".format_map(sessions.counts)
    counts += "".join(f", and {n:,} {noun}" for study in studies for noun, n in study.counts.items() if n)
    if calls := [call for found in (sessions, *studies) for call in found.read_differently]:
        click.echo(_READ_DIFFERENTLY.format(len(calls)), err=True)
        for call in calls:
            click.echo(plain(f"  {call}"), err=True)
    if problems := [problem for found in (sessions, *studies) for problem in found.problems]:
        click.echo(plain("\n".join(problems[:MOST_SHOWN])))
    if store.missing_log:
        raise UnfinishedError(f"Not verified: it holds {counts}, but {store.missing_log}")
    if problems:
        raise UnfinishedError(
            f"Not verified: {len(problems):,} differences in {counts}. "
            "Restore the database from a copy, or verify it with the squidtui version that made it."
        )
    checked = any(any(found.counts.values()) for found in (sessions, *studies))
    click.echo(f"Verified {counts}." if checked else "There are no sessions to verify.")
