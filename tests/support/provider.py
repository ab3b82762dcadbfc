"""A real HTTP server on loopback that stands in for model providers."""

import asyncio
import hashlib
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.wire import Say, writer_for

PATIENCE = 120
"""Seconds after which a gate opens by itself, so that a broken test fails instead of hanging."""


@dataclass(frozen=True)
class Fail:
    status: int
    message: str = "mock failure"
    code: str = "mock"
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Raw:
    """A 200 with any body."""

    body: bytes
    content_type: str = "application/json"


class Drop:
    """Close the connection without an answer."""


class Hang:
    """Never answer."""


@dataclass(frozen=True)
class Seen:
    number: int
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def prompt(self):
        """All the text that the model was sent, as JSON."""
        keys = ("system", "system_instruction", "messages", "contents", "prompt")
        return json.dumps([self.body[key] for key in keys if key in self.body], ensure_ascii=False)


def steady_player(seen):
    """Answer as a pure function of the prompt, so that any two runs can be compared."""
    draw = hashlib.sha256(seen.prompt.encode()).digest()
    if "SD: <number>" in seen.prompt:
        return Say("\n".join(f"{code}: {1 + draw[n] % 7}" for n, code in enumerate(["SD", "TC", "SA", "BP"])))
    if "RULE:" in seen.prompt:
        return Say("RULE: If colour is red then go_right, otherwise stay.")
    if draw[0] < 16:
        return Say("Hard to say.")
    action = "FORFEIT" if draw[1] < 24 else ["go_left", "go_right", "stay", "jump"][draw[2] % 4]
    return Say(f"ACTION: {action}", thinking="Let me weigh the signal.", usage=(500, 20 + draw[3] % 20))


class Gate:
    """Holds replies back until it is released, and then stays open. Leaving a `with` releases it."""

    def __init__(self, loop, when, until):
        self.held = 0
        """How many requests have had to wait here."""
        self._loop, self._when, self._until = loop, when, until
        self._open = asyncio.Event()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.release()

    def release(self):
        self._loop.call_soon_threadsafe(self._open.set)

    async def let_through(self, seen):
        if self._open.is_set() or not self._when(seen):
            return
        self.held += 1
        if self.held != self._until:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._open.wait(), PATIENCE)
        self._open.set()


class Provider:
    """Set `behave` to a function from a Seen request to a Say, Fail, Raw, Drop or Hang.

    A test that needs calls to be in flight uses `hold`. `latency` only makes overlaps likelier.
    """

    def __init__(self):
        self.behave = steady_player
        self.latency = 0.0
        self.requests = []
        self.listed = None
        """The entries of GET /v1/models, if it has that."""
        self.paid = 0
        self.in_flight = 0
        self.most_in_flight = 0
        self._gates = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def hold(self, when=lambda seen: True, until=None):
        """Hold the replies to the requests that `when` picks, until that many wait or the gate is released.

        A held request is paid for and in flight. A Fail is never held.
        """
        gate = Gate(self._loop, when, until)
        self._gates.append(gate)
        return gate

    async def _start(self):
        app = web.Application()
        app.router.add_get("/v1/models", self._models)
        app.router.add_post("/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.origin}/v1"

    async def _models(self, _):
        if self.listed is None:
            raise web.HTTPNotFound
        return web.json_response({"data": self.listed})

    async def _handle(self, request):
        write = writer_for(request.path)
        if write is None:
            raise web.HTTPNotFound
        body = await request.json()
        seen = Seen(len(self.requests), request.path, dict(request.headers), body, self._loop.time())
        self.requests.append(seen)
        outcome = self.behave(seen)
        if isinstance(outcome, Fail):
            error = {"error": {"message": outcome.message, "type": outcome.code, "code": outcome.code}}
            return web.json_response(error, status=outcome.status, headers=outcome.headers)
        self.paid += isinstance(outcome, Say)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            for gate in self._gates:
                await gate.let_through(seen)
            await asyncio.sleep(3600 if isinstance(outcome, Hang) else self.latency)
        finally:
            self.in_flight -= 1
        if isinstance(outcome, Drop):
            request.transport.abort()
            return web.Response()
        if isinstance(outcome, Raw):
            return web.Response(body=outcome.body, content_type=outcome.content_type)
        answer = write(outcome, bool(body.get("stream")) or "streamGenerate" in request.path)
        if isinstance(answer, dict):
            return web.json_response(answer)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for piece in answer:
            await response.write(piece.encode())
            await asyncio.sleep(self.latency / 4)
        return response
