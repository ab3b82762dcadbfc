import click

from squidtui.cli.interpreter import loading
from squidtui.cli.options import db_option, option_names, release_option


@click.command("worker", short_help="Take sessions from a shared queue.")
@click.option(
    "--model",
    "models",
    metavar="NAME",
    multiple=True,
    required=True,
    help="A label or name to take. Repeatable.",
)
@click.option("--api-base", metavar="URL", help="This host's server, in place of the grid's.")
@click.option("--api-key-env", metavar="VARIABLE", help="This host's key variable, in place of the grid's.")
@click.option(
    "--concurrency",
    type=click.IntRange(1, 2000),
    default=32,
    show_default=True,
    help="The most calls in flight, for each model.",
)
@click.option(
    "--stalled-after",
    metavar="SECONDS",
    type=click.FloatRange(min=1),
    default=30,
    show_default=True,
    help="How long a worker may be silent before others take its sessions. Give all the same.",
)
@click.option("--exit-when-idle", is_flag=True, help="Exit when the queue is empty, instead of waiting.")
@release_option
@db_option
def command(
    models: tuple[str, ...],
    api_base: str | None,
    api_key_env: str | None,
    concurrency: int,
    stalled_after: float,
    exit_when_idle: bool,
    release_held: bool,
    db: str,
) -> None:
    """Play the sessions that `squidtui batch GRID --distributed` queues in PostgreSQL.

    Ctrl-C once stores the calls in flight and gives the open sessions back; twice stops at once.
    """
    with loading():
        import asyncio

        from squidtui.cli.progress import interruptible
        from squidtui.grid.file import validated
        from squidtui.players.spec import ModelSpec
        from squidtui.runner.cluster.worker import Worker, WorkerOptions
        from squidtui.runner.run import INTERRUPTED
        from squidtui_db.queue import require_postgres
        from squidtui_db.store import Store
        from squidtui_engine.errors import UnfinishedError
        from squidtui_engine.text import plain

    overrides = {key: value for key, value in (("api_base", api_base), ("api_key_env", api_key_env)) if value}
    validated(ModelSpec, {"name": models[0]} | overrides, "worker")
    options = WorkerOptions(
        list(dict.fromkeys(models)), concurrency, overrides, stalled_after, exit_when_idle, release_held
    )

    def say(line: str) -> None:
        click.echo(plain(line), err=True)

    async def work(worker: Worker) -> None:
        with interruptible(worker.stop):
            await worker.work()

    require_postgres(db)
    with Store.open(db, create=True) as store:
        worker = Worker(store, options, say)
        say(f"Taking {', '.join(models)} from {store.name}.")
        asyncio.run(work(worker))
    click.echo(f"Finished {worker.sessions:,} sessions.")
    stops = ((model, why.text(option_names())) for model, why in worker.stopped.items() if why != INTERRUPTED)
    if reasons := [f"{model} stopped: {why}." for model, why in stops]:
        raise UnfinishedError(
            "\n".join([*reasons, "Its sessions are back in the queue. Start the worker again."])
        )
