import click

from squidtui.cli.options import db_option, experiment_option

MOST_SHOWN = 20


@click.command("verify", short_help="Replay the stored replies and confirm the data.")
@experiment_option
@db_option
def command(experiment: str | None, db: str) -> None:
    """Play every stored reply again, with no network, and confirm each prompt, score and status."""
    import asyncio

    from squidtui.data.verify import verify
    from squidtui_db.store import Store
    from squidtui_engine.errors import UnfinishedError
    from squidtui_engine.text import plain

    with Store.open(db) as store:
        result = asyncio.run(verify(store, experiment and store.experiment(experiment).name))
    counts = f"{result.sessions:,} sessions, {result.turns:,} turns and {result.calls:,} calls"
    counts += f", and {result.codes:,} model-labelled codes" * bool(result.codes)
    for problem in result.problems[:MOST_SHOWN]:
        click.echo(plain(problem))
    if result.problems:
        raise UnfinishedError(
            f"Not verified: {len(result.problems):,} differences in {counts}. "
            "Restore the database from a copy, or verify it with the squidtui version that made it."
        )
    click.echo(f"Verified {counts}." if result.sessions else "There are no sessions to verify.")
