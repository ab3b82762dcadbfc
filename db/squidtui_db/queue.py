"""The queue of sessions in PostgreSQL. procrastinate owns its tables; this opens it and looks into it."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar, cast

from sqlalchemy import Connection, inspect, text

from squidtui_db.backends import Postgres, is_postgres
from squidtui_db.journal import RECONNECT_PAUSE, RECONNECT_SECONDS
from squidtui_db.store import Store
from squidtui_engine.errors import InputError, UnfinishedError

if TYPE_CHECKING:
    from procrastinate import App

T = TypeVar("T")
TASK = "squidtui.session"
STALLED_SECONDS = 30.0


@dataclass(frozen=True)
class OpenJob:
    id: int
    lock: str
    """The id of its session, with a prefix for a check."""
    model: str
    under_way: bool


def queue_name(model: str) -> str:
    return model[:128]  # procrastinate's limit


def require_postgres(location: str) -> None:
    if not is_postgres(location):
        raise InputError(
            "A queue needs a database that every host can reach. Give --db postgresql://USER@HOST/DATABASE."
        )


def _has_queue(connection: Connection) -> bool:
    return inspect(connection).has_table("procrastinate_jobs")


@asynccontextmanager
async def open_queue(store: Store) -> AsyncIterator["App"]:
    """Connect to the queue of a PostgreSQL store, creating its tables the first time."""
    backend = cast(Postgres, store.backend)
    try:
        import procrastinate
    except ImportError:
        raise InputError(
            'A queue needs the cluster extra. In a clone, run: pip install ".[cluster]"'
        ) from None
    for name in ("procrastinate", "psycopg"):  # what matters of a job's fate is told in our own words
        logging.getLogger(name).addHandler(logging.NullHandler())
    app = procrastinate.App(
        connector=procrastinate.PsycopgConnector(conninfo=backend.conninfo, min_size=1, max_size=4)
    )
    with store.writing() as connection:
        backend.lock_schema(connection)
        if not _has_queue(connection):
            connection.exec_driver_sql(app.schema_manager.get_schema().replace("%", "%%"))
    try:
        async with app.open_async():
            yield app
    except procrastinate.exceptions.ConnectorException as error:
        raise UnfinishedError(
            f"The queue in {store.name} failed: {error.__cause__ or error}. "
            "What was stored is safe. Run the same command again."
        ) from None


def open_jobs(store: Store, experiment: str) -> list[OpenJob]:
    """List an experiment's unfinished sessions that wait for a worker or have one."""
    query = text(
        "SELECT id, lock, args #>> '{session,model}', status = 'doing' FROM procrastinate_jobs "
        "WHERE status IN ('todo', 'doing') AND args #>> '{session,experiment}' = :experiment "
        "AND lock NOT IN (SELECT id FROM sessions WHERE finished)"
    )
    with store.reading() as connection:
        if not _has_queue(connection):
            return []
        return [OpenJob(*row) for row in connection.execute(query, {"experiment": experiment})]


async def reconnecting(work: Callable[[], Awaitable[T]]) -> T:
    """Do something to the queue, waiting for the database if it is restarting."""
    from procrastinate.exceptions import ConnectorException

    deadline = time.monotonic() + RECONNECT_SECONDS
    while True:
        try:
            return await work()
        except ConnectorException:
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(RECONNECT_PAUSE)


async def recover_stalled(app: "App", seconds: float) -> None:
    """Put the sessions of workers that have fallen silent back in the queue."""
    from procrastinate.exceptions import ConnectorException

    for job in await reconnecting(lambda: app.job_manager.get_stalled_jobs(seconds_since_heartbeat=seconds)):
        with suppress(ConnectorException):  # another process got to it first
            await app.job_manager.retry_job(job)
