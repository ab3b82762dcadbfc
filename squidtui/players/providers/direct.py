"""The `direct/` route: any OpenAI-compatible server, without the cost of importing litellm."""

import json

import aiohttp

from squidtui.players.base import OnDelta
from squidtui.players.providers import wire
from squidtui.players.providers.faults import Fault, ProviderError, from_status
from squidtui.players.providers.keys import Keys
from squidtui.players.spec import DIRECT, Endpoint, ModelSpec
from squidtui_engine.errors import InputError
from squidtui_engine.prompts import Prompt
from squidtui_engine.reply import Reply

MOST_BODY_BYTES = 64 * 2**20


class DirectRoute:
    price = None
    most_output_tokens = None

    def __init__(self, spec: ModelSpec, keys: Keys) -> None:
        self._model = spec.name.removeprefix(DIRECT)
        if not spec.api_base or not self._model:
            raise InputError(
                f'{spec.title} needs a server and a model, as in name = "direct/qwen3" and '
                'api_base = "http://127.0.0.1:8000/v1" (--api-base on the command line).'
            )
        self._chat = spec.endpoint is Endpoint.CHAT
        self._url = f"{spec.api_base}/{'chat/' * self._chat}completions"
        self._headers = {"Authorization": f"Bearer {keys.named}"} if keys.named else {}
        self._http: aiohttp.ClientSession | None = None

    async def send(self, prompt: Prompt, params: wire.Json, on_delta: OnDelta | None) -> Reply:
        if self._http is None:
            connector = aiohttp.TCPConnector(limit=0)  # the runner sets the limit; the default is 100
            self._http = aiohttp.ClientSession(
                connector=connector, headers=self._headers, timeout=aiohttp.ClientTimeout(sock_connect=30)
            )
        sent: wire.Json = {"model": self._model} | params
        sent |= sent.pop("extra_body", {})  # as the OpenAI client does, so that params suit both routes
        if self._chat:
            sent |= wire.response_format(prompt)
            sent |= {"stream": True, "stream_options": {"include_usage": True}} if on_delta else {}
            request = sent | {"messages": wire.messages(prompt)}
        else:
            sent |= wire.completion_schema(prompt)
            request = sent | {"prompt": wire.document(prompt)}
        try:
            async with self._http.post(self._url, json=request, allow_redirects=False) as response:
                return wire.read_reply(await _body(response, on_delta), sent)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise ProviderError(Fault.UNREACHABLE, str(error)) from None
        except (aiohttp.ClientError, ValueError, RecursionError) as error:
            raise ProviderError(Fault.BROKEN, f"{type(error).__name__}: {error}") from None

    async def close(self) -> None:
        if self._http:
            await self._http.close()


async def _body(response: aiohttp.ClientResponse, on_delta: OnDelta | None) -> object:
    streamed = response.status == 200 and response.content_type == "text/event-stream"
    chunks = wire.Chunks(on_delta) if on_delta and streamed else None
    data, size = bytearray(), 0
    async for piece in response.content.iter_any():
        data += piece
        if (size := size + len(piece)) > MOST_BODY_BYTES:
            raise ProviderError(Fault.REJECTED, f"the reply is over the limit of {MOST_BODY_BYTES >> 20} MB")
        if chunks and b"\n" in piece:
            *lines, data = data.split(b"\n")
            for line in lines:
                if line.startswith(b"data:") and line[5:].strip() != b"[DONE]":
                    chunks.add(json.loads(line[5:]))
    text = data.decode(errors="replace")
    if response.status != 200:
        raise from_status(response.status, text, response.headers.get("Retry-After"))
    return chunks.body() if chunks else json.loads(text)
