"""Serving the pilot until it is stopped."""

import asyncio
import logging
import signal
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from http import HTTPStatus

from aiohttp import web

from squidtui.web.pilot import PilotSite, Settings
from squidtui_db.faults import StoreError
from squidtui_db.journal import Journal
from squidtui_db.rule_finding import link_secret
from squidtui_db.store import Store
from squidtui_engine.errors import InputError, Problem


@asynccontextmanager
async def serving(settings: Settings, database: str, host: str, port: int) -> AsyncIterator[str]:
    """Yield the link to give out."""
    silent = logging.Logger("squidtui.web")  # aiohttp would log the address of whoever sends a bad request
    silent.disabled = True
    with Store.open(database, create=True) as store:
        async with Journal(store) as journal:
            secret = link_secret(store)
            site = PilotSite(journal, settings, secret)

            async def handle(request: web.BaseRequest) -> web.Response:
                try:
                    return await site.handle(request)
                except Exception as error:
                    print(
                        f"A page failed: {error if isinstance(error, StoreError) else repr(error)}",
                        file=sys.stderr,
                    )
                    text = (
                        "That could not be done just now. Your earlier answers are safe. Reload to try again."
                    )
                    return site.page("message", HTTPStatus.SERVICE_UNAVAILABLE, text=text)

            runner = web.ServerRunner(web.Server(handle, access_log=None, logger=silent), shutdown_timeout=5)
            await runner.setup()
            try:
                await _listen(runner, host, port)
                yield f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}/{secret}/"
            finally:
                await runner.cleanup()


async def _listen(runner: web.ServerRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port, backlog=1024).start()
    except OSError as error:
        cause = f"Cannot listen on {host}, port {port}: {error.strerror}."
        raise InputError(
            Problem(cause, "Check {host}, or give another {port}. 0 takes a free one.")
        ) from None


async def serve(
    settings: Settings, database: str, host: str, port: int, announce: Callable[[str], None]
) -> None:
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    async with serving(settings, database, host, port) as link:
        announce(link)
        await stopped.wait()
