"""The `direct/` route: any OpenAI-compatible server, without the cost of importing litellm."""

import ssl

import aiohttp

from squidtui.players.base import OnDelta
from squidtui.players.providers import wire
from squidtui.players.providers.diagnosis import out_of_files
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.forfeit_chance import choices_with_forfeit
from squidtui.players.providers.keys import Keys
from squidtui.players.providers.proxy import proxy_for, without_login
from squidtui.players.providers.receiver import Receiver
from squidtui.players.providers.usage import Bill
from squidtui.players.spec import DIRECT, Endpoint, ModelSpec
from squidtui_engine.errors import InputError, Problem
from squidtui_engine.prompts import Prompt
from squidtui_engine.reply import Reply

_NOT_CONNECTED = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)


class DirectRoute:
    dropped_params = ()

    def __init__(self, spec: ModelSpec, keys: Keys) -> None:
        self.listing = wire.Listing(spec.name.removeprefix(DIRECT), "direct")
        if not spec.api_base or not self.listing.model:
            example = {"name": "direct/qwen3", "api_base": "http://127.0.0.1:8000/v1"}
            fix = "as in {name} and {api_base}."
            raise InputError(Problem(f"{spec.title} needs a server and a model,", fix, example))
        self._chat = spec.endpoint is Endpoint.CHAT
        self._logprobs, self._system_role = spec.logprobs, spec.system_role
        self._url = f"{spec.api_base}/chat/completions" if self._chat else f"{spec.api_base}/completions"
        self._proxy = proxy_for(self._url)
        # Given with each request, since aiohttp also sends a session's own headers to the proxy.
        self._headers = keys.headers
        self._http: aiohttp.ClientSession | None = None

    async def send(self, prompt: Prompt, params: wire.Json, on_delta: OnDelta | None) -> tuple[Reply, Bill]:
        if self._http is None:
            # aiohttp's own context is made at import, before .env can have named SSL_CERT_FILE.
            trusted = ssl.create_default_context() if self._url.startswith("https") else True
            connector = aiohttp.TCPConnector(limit=0, ssl=trusted)  # the runner sets the limit
            self._http = aiohttp.ClientSession(
                connector=connector, timeout=aiohttp.ClientTimeout(sock_connect=30)
            )
        sent: wire.Json = {"model": self.listing.model} | params
        sent |= sent.pop("extra_body", {})  # as the OpenAI client does, so that params suit both routes
        if self._chat:
            sent |= wire.response_format(prompt)
            sent |= {"stream": True, "stream_options": {"include_usage": True}} if on_delta else {}
            request = sent | {"messages": wire.messages(prompt, self._system_role)}
        else:
            sent |= wire.completion_schema(prompt)
            request = sent | {"prompt": wire.document(prompt)}
        try:
            async with self._http.post(
                self._url, json=request, headers=self._headers, proxy=self._proxy, allow_redirects=False
            ) as response:
                receiver = Receiver(response.status, response.headers, on_delta)
                async for piece in response.content.iter_any():
                    receiver.add(piece)
        except (aiohttp.ClientError, ValueError) as error:
            raise out_of_files(error) or self._failure(error) from None
        return receiver.reply(sent, choices_with_forfeit(prompt) if self._logprobs else ())

    def _failure(self, error: Exception) -> ProviderError:
        text = without_login(str(error))
        if self._proxy:
            text = f"through the proxy, which NO_PROXY would avoid: {text}"
        if isinstance(error, _NOT_CONNECTED):
            return ProviderError(Fault.UNREACHABLE, text)
        return ProviderError(Fault.BROKEN, f"{type(error).__name__}: {text}")

    async def close(self) -> None:
        if self._http:
            await self._http.close()
