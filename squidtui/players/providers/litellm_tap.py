"""Reading a response before litellm does, where its format is one that we know.

litellm finds the address, signs in and writes the request. Its reading of the response drops some replies,
turns unknown finish reasons into "stop" and guesses at counts, and it has no hook for a stream's raw events.
"""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from squidtui.players.base import OnDelta
from squidtui.players.providers.receiver import Receiver

_KNOWN_PATHS = (
    *("/completions", "/v1/messages", "/api/chat"),
    *(":generateContent", ":streamGenerateContent", ":rawPredict", ":streamRawPredict"),
)
_Send = Callable[..., Awaitable[Any]]


@dataclass
class Tap:
    on_delta: OnDelta | None
    receiver: Receiver | None = None
    """Set once the whole response has been taken."""
    failure: Exception | None = None
    """What went wrong while it was being taken."""


class _Taken(BaseException):
    """Leaves litellm as a cancellation would, past the handlers that would send the request again."""


_current: ContextVar[Tap | None] = ContextVar("tap", default=None)


@contextmanager
def tapped(tap: Tap) -> Iterator[None]:
    """End the block as soon as the tap has a response. Other callers' requests are left alone."""
    _install()
    token = _current.set(tap)
    try:
        yield
    except _Taken:
        if tap.failure:
            raise tap.failure from tap.failure.__cause__
    finally:
        _current.reset(token)


@cache
def _install() -> None:
    for library in ("httpx", "httpx2"):  # litellm uses the first, and OpenAI's client either
        if find_spec(library):
            client = import_module(library).AsyncClient
            client.send = _with_tap(client.send)


def _with_tap(send: _Send) -> _Send:
    async def tapped_send(client: object, request: Any, **options: Any) -> Any:
        tap = _current.get()
        if tap is None or not request.url.path.endswith(_KNOWN_PATHS):
            return await send(client, request, **options)
        response = await send(client, request, **options | {"stream": True})
        receiver = Receiver(response.status_code, response.headers, tap.on_delta)
        try:
            async for piece in response.aiter_bytes():
                receiver.add(piece)
            tap.receiver = receiver
        except Exception as error:
            tap.failure = error
        finally:
            await response.aclose()
        raise _Taken

    return tapped_send
