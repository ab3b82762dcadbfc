"""The route to hosted providers, through litellm."""

import json
import re
from dataclasses import replace
from functools import cache
from typing import Any

from squidtui.players.base import OnDelta
from squidtui.players.providers import litellm_catalogue as catalogue
from squidtui.players.providers import wire
from squidtui.players.providers.faults import Fault, ProviderError, from_status
from squidtui.players.providers.keys import Keys
from squidtui.players.spec import Endpoint, ModelSpec
from squidtui_engine.errors import InputError
from squidtui_engine.prompts import Prompt
from squidtui_engine.reply import Reply

_NOT_PARAMS = {"messages", "contents", "system", "system_instruction", "prompt", "extra_headers", "api_key"}
_THINKING_COUNT = re.compile(r'(?<!\\)"(?:reasoning_tokens|thinking_tokens|thoughtsTokenCount)": ?\d')
_OPENAI_LIKE = ("openai", "hosted_vllm", "text-completion-openai")
_NEVER = 10**6  # seconds; the player keeps the time limit


class _Trace:
    """What litellm really sent and got. It fills gaps with its own guesses, and this tells them apart."""

    def __init__(self) -> None:
        self.request: wire.Json = {}
        self.response = ""

    def __call__(self, details: wire.Json) -> None:
        request = (details.get("additional_args") or {}).get("complete_input_dict")
        if isinstance(request, dict) and request:
            self.request = request
        if isinstance(details.get("original_response"), str):
            self.response = details["original_response"]

    def params(self, passed: wire.Json) -> wire.Json:
        sent = {key: value for key, value in (self.request or passed).items() if key not in _NOT_PARAMS}
        stored: wire.Json = json.loads(json.dumps(sent, default=str))
        return stored


@cache
def _skip_bookkeeping() -> None:
    """Spare our calls litellm's own pricing and logging, a fifth of its time. Other callers keep both."""
    ledger = catalogue.litellm().Logging
    price, log = ledger.response_cost_calculator, ledger.async_success_handler

    def ours(call: object) -> bool:
        return isinstance(getattr(call, "logger_fn", None), _Trace)

    def price_others(call: object, *args: object, **kwargs: object) -> object:
        return 0.0 if ours(call) else price(call, *args, **kwargs)

    async def log_others(call: object, *args: object, **kwargs: object) -> object:
        return None if ours(call) else await log(call, *args, **kwargs)

    ledger.response_cost_calculator, ledger.async_success_handler = price_others, log_others


class LitellmRoute:
    def __init__(self, spec: ModelSpec, keys: Keys) -> None:
        listing = catalogue.look_up(spec)
        self.price, self.most_output_tokens = listing.price, listing.most_output_tokens
        self._provider = listing.provider
        self._chat = spec.endpoint is Endpoint.CHAT
        if not self._chat and listing.provider not in _OPENAI_LIKE:
            raise InputError(
                f'{spec.title}: endpoint = "completions" needs an OpenAI-compatible server. '
                "Name the model openai/MODEL or direct/MODEL, with the provider's api_base."
            )
        catalogue.check_params(spec, listing)
        self._options = {
            "model": spec.name if self._chat else f"text-completion-openai/{listing.model}",
            "api_base": spec.api_base,
            "api_key": catalogue.key_for(spec, listing, keys),
            "max_retries": 0,  # the runner owns the retries
            "num_retries": 0,
            "timeout": _NEVER,
            "no-log": True,
        }
        catalogue.spare_price_look_ups(spec, listing)
        _skip_bookkeeping()

    async def send(self, prompt: Prompt, params: wire.Json, on_delta: OnDelta | None) -> Reply:
        trace = _Trace()
        if self._chat:
            params, messages = params | wire.response_format(prompt), wire.messages(prompt)
        else:
            params = params | {"extra_body": params.get("extra_body", {}) | wire.completion_schema(prompt)}
            messages, on_delta = [{"role": "user", "content": wire.document(prompt)}], None
        if on_delta:
            params |= {"stream": True, "stream_options": {"include_usage": True}}
        try:
            response = await catalogue.litellm().acompletion(
                **self._options, **params, messages=messages, logger_fn=trace
            )
            body = await self._gather(response, on_delta) if on_delta else self._whole(response, trace)
        except ProviderError:
            raise
        except Exception as error:  # litellm's errors share no base class, and a bad body raises anything
            raise _classify(error) from None
        reply = wire.read_reply(body, trace.params(params))
        # Streams and Ollama's replies carry the name that we asked for, which tells nothing.
        return replace(reply, served_model=None) if on_delta or "ollama" in self._provider else reply

    def _whole(self, response: Any, trace: _Trace) -> wire.Json:
        body: wire.Json = response.model_dump(include={"choices", "usage", "model"})
        if "ollama" in self._provider and '"eval_count"' not in trace.response:
            body["usage"] = None
        elif body.get("usage") and not _THINKING_COUNT.search(trace.response):
            body["usage"]["completion_tokens_details"] = None
        return body

    async def _gather(self, stream: Any, on_delta: OnDelta) -> wire.Json:
        chunks = wire.Chunks(on_delta)
        async for chunk in stream:
            chunks.add(chunk.model_dump())
        # litellm ends every stream with "stop" and a count, whatever the provider sent.
        finish = stream.received_finish_reason or stream.intermittent_finish_reason
        if not finish:
            raise ProviderError(Fault.BROKEN, "the stream ended early")
        counts = [chunk.usage.model_dump() for chunk in stream.chunks if getattr(chunk, "usage", None)]
        usage = {key: value for count in counts for key, value in count.items() if value}
        if "claude" in str(self._options["model"]) or self._provider == "anthropic":
            usage.pop("completion_tokens_details", None)  # it may be a count of the visible summary
        return chunks.body() | {"usage": usage}

    async def close(self) -> None:
        """litellm keeps its clients for the life of the process."""


def _classify(error: Exception) -> ProviderError:
    status = getattr(error, "status_code", None)
    text = f"{str(error).split('Traceback')[0]} {getattr(error, 'body', None) or ''}".strip()
    causes: list[BaseException] = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    kinds = " ".join(type(cause).__name__ for cause in causes)
    if "ClientConnector" in kinds:
        return ProviderError(Fault.UNREACHABLE, str(causes[-1]))
    # litellm reports these as a 500 or a 422, but the server sent no such thing, and may have charged.
    broken = re.search("Connection|ReadError|Protocol|Decode|Validation", kinds) or re.search(
        "valid response block|provider returned a response|APIConnectionError", text
    )
    if broken or not isinstance(status, int):
        return ProviderError(Fault.BROKEN, text)
    headers = getattr(error, "litellm_response_headers", None) or {}
    return from_status(status, text, headers.get("retry-after"))
