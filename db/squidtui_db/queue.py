"""The queue of sessions in PostgreSQL. procrastinate owns its tables; this opens it and looks into it."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, cast

from sqlalchemy import Connection, inspect, text

from squidtui_db.backends import Postgres, is_postgres
from squidtui_db.faults import StoreError, fault_of
from squidtui_db.store import Store
from squidtui_engine.errors import InputError, UnfinishedError

if TYPE_CHECKING:
    from procrastinate import App

    from squidtui_db.queue_connector import WaitingConnector

TASK = "squidtui.session"
STALLED_SECONDS = 30.0


@dataclass(frozen=True)
class OpenJob:
    id: int
    lock: str
    """The id of its session, with a prefix for a check."""
    model: str
    under_way: bool


class Backlog(NamedTuple):
    waiting: int
    under_way: int
    """With a worker that has been heard from lately."""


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

        from squidtui_db.queue_connector import WaitingConnector
    except ImportError:
        raise InputError(
            'A queue needs the cluster extra. In a clone, run: pip install ".[cluster]"'
        ) from None
    for name in ("procrastinate", "psycopg"):  # what matters of a job's fate is told in our own words
        logging.getLogger(name).addHandler(logging.NullHandler())
    app = procrastinate.App(connector=WaitingConnector(store, backend.conninfo))
    with store.writing() as connection:
        backend.lock_schema(connection)
        if not _has_queue(connection):
            connection.exec_driver_sql(app.schema_manager.get_schema().replace("%", "%%"))
    try:
        async with app.open_async():
            yield app
    except procrastinate.exceptions.ConnectorException as error:
        raise StoreError(store.name, error.__cause__ or error, fault_of(error.__cause__)) from None
    except procrastinate.exceptions.AlreadyEnqueued:  # the connection broke just as they were queued
        raise UnfinishedError("Some sessions were queued already. Run the same command again.") from None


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


def backlog(store: Store, experiment: str) -> Backlog:
    query = text(
        "SELECT count(*), count(*) FILTER (WHERE status = 'doing' AND worker_id IN (SELECT id FROM "
        "procrastinate_workers WHERE last_heartbeat > now() - make_interval(secs => :seconds))) "
        "FROM procrastinate_jobs "
        "WHERE status IN ('todo', 'doing') AND args #>> '{session,experiment}' = :experiment "
        "AND lock NOT IN (SELECT id FROM sessions WHERE finished)"
    )
    with store.reading() as connection:
        if not _has_queue(connection):
            return Backlog(0, 0)
        jobs, under_way = connection.execute(
            query, {"experiment": experiment, "seconds": STALLED_SECONDS}
        ).one()
        return Backlog(jobs - under_way, under_way)


async def recover_stalled(app: "App", seconds: float) -> None:
    """Put the sessions of workers that have fallen silent back in the queue."""
    from procrastinate.exceptions import ConnectorException

    stalled = await app.job_manager.get_stalled_jobs(seconds_since_heartbeat=seconds)
    if cast("WaitingConnector", app.connector).store.reconnection.seconds_connected < seconds:
        return  # nobody could be heard while the server was away
    for job in stalled:
        with suppress(ConnectorException):  # another process got to it first
            await app.job_manager.retry_job(job)
