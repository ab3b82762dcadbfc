"""The HTTP client that litellm sends our requests through. It reads a response before litellm can.

litellm finds the address, signs in and writes the request. But its reading of the response drops some
replies, turns unknown finish reasons into "stop" and guesses at counts.
"""

import os
from contextvars import ContextVar
from functools import cache
from typing import Any

from squidtui.players.base import OnDelta
from squidtui.players.providers.litellm_catalogue import litellm
from squidtui.players.providers.receiver import Receiver
from squidtui.players.spec import ModelSpec

NEVER = 10**6  # seconds; the runner keeps the time limit
_KNOWN_PATHS = (
    *("/completions", "/v1/messages", "/api/chat"),
    *(":generateContent", ":streamGenerateContent", ":rawPredict", ":streamRawPredict"),
)


class Taken(BaseException):
    """Leaves litellm as a cancellation would, past the handlers that would send the request again."""

    def __init__(self, outcome: Receiver | Exception) -> None:
        self.outcome = outcome


on_delta: ContextVar[OnDelta | None] = ContextVar("on_delta")
"""Where the call that is being made wants the pieces of its reply."""


async def _take(response: Any) -> None:
    """Read a response whose format we know. Any other, such as Bedrock's, is left to litellm."""
    if response.has_redirect_location or not response.request.url.path.endswith(_KNOWN_PATHS):
        return
    receiver = Receiver(response.status_code, response.headers, on_delta.get())
    try:
        async for piece in response.aiter_bytes():
            receiver.add(piece)
    except Exception as error:
        raise Taken(error) from None
    raise Taken(receiver)


def new_clients(spec: ModelSpec, provider: str, key: str | None) -> tuple[Any, Any]:
    """Make the client to hand to litellm, and the httpx client inside it, which must be closed."""
    handlers = litellm().llms.custom_httpx.http_handler

    class Client(handlers.AsyncHTTPHandler):  # type: ignore[misc, name-defined]
        """litellm wants its own kind of client for some providers, and OpenAI's for others. This is both."""

        def __getattr__(self, name: str) -> Any:
            return getattr(openai_client(), name)

        def post(self, *arguments: Any, **options: Any) -> Any:
            post = openai_client().post if "cast_to" in options else super().post
            return post(*arguments, **options)

    handler = Client(timeout=NEVER, event_hooks={"response": [_take]})
    openai_client = cache(lambda: _openai_client(spec, provider, key, handler.client))
    return openai_client() if provider == "azure" else handler, handler.client


def _openai_client(spec: ModelSpec, provider: str, key: str | None, http: Any) -> Any:
    """Make it with the address and the key that litellm would have used."""
    library, main = litellm(), litellm().main
    model, _, own_key, address = library.get_llm_provider(spec.name, api_base=spec.api_base, api_key=key)
    if provider == "azure":
        address = address or os.environ.get("AZURE_API_BASE")
        usual_version = main.default_azure_api_version(address, os.environ.get("AZURE_API_VERSION"))
        if not main.has_explicit_azure_entra_credentials(spec.params):
            key = key or os.environ.get("AZURE_OPENAI_API_KEY") or os.environ.get("AZURE_API_KEY")
        return main.azure_chat_completions.get_azure_openai_client(
            api_key=key,
            api_base=address,
            api_version=spec.params.get("api_version") or usual_version,
            litellm_params=spec.params | {"timeout": NEVER, "max_retries": 0},
            model=model,
            _is_async=True,
        ).copy(http_client=http)
    return main.openai.AsyncOpenAI(
        api_key=own_key or key or main._openai_key_fallback(provider),
        base_url=main._resolve_openai_api_base(address),
        organization=spec.params.get("organization") or os.environ.get("OPENAI_ORGANIZATION"),
        timeout=NEVER,
        max_retries=0,
        http_client=http,
    )
