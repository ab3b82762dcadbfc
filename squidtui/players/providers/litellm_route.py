"""The route to hosted providers, through litellm."""

import json
import re
from functools import partial
from typing import Any

from squidtui.players.base import OnDelta
from squidtui.players.providers import litellm_catalogue as catalogue
from squidtui.players.providers import litellm_client, wire
from squidtui.players.providers.diagnosis import causes, from_status, out_of_files
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.forfeit_chance import choices_with_forfeit
from squidtui.players.providers.keys import Keys
from squidtui.players.providers.litellm_keys import key_for
from squidtui.players.providers.litellm_params import check_params, dropped_params
from squidtui.players.providers.proxy import without_login
from squidtui.players.providers.receiver import Receiver
from squidtui.players.providers.replies import Completion
from squidtui.players.providers.usage import Bill
from squidtui.players.spec import Endpoint, ModelSpec
from squidtui_engine.errors import InputError
from squidtui_engine.prompts import Prompt
from squidtui_engine.reply import Reply

_NOT_PARAMS = {"messages", "contents", "system", "system_instruction", "prompt", "extra_headers", "api_key"}
_THINKING_COUNT = re.compile(r'(?<!\\)"(?:reasoning_tokens|thinking_tokens)": ?\d')
_OWN_REASON = re.compile(r'(?<!\\)"(?:stopReason|stop_reason|finish_reason|finishReason)": ?"(\w+)"')
_OPENAI_LIKE = ("openai", "hosted_vllm", "text-completion-openai")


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


class LitellmRoute:
    def __init__(self, spec: ModelSpec, keys: Keys) -> None:
        self.listing = listing = catalogue.look_up(spec)
        spec = _at_azure(spec) if listing.provider == "azure" else spec
        self._chat = spec.endpoint is Endpoint.CHAT
        self._logprobs, self._system_role = spec.logprobs, spec.system_role
        if not self._chat and listing.provider not in _OPENAI_LIKE:
            raise InputError(
                f'{spec.title}: endpoint = "completions" needs an OpenAI-compatible server. '
                "Name the model openai/MODEL or direct/MODEL, with the provider's api_base."
            )
        check_params(spec, listing)
        self.dropped_params = dropped_params(spec, listing)
        key = key_for(spec, listing, keys)
        self._options = {
            "model": spec.name if self._chat else f"text-completion-openai/{listing.model}",
            "api_base": spec.api_base,
            "api_key": key,
            "max_retries": 0,  # the runner owns the retries
            "num_retries": 0,
            "timeout": litellm_client.NEVER,
            "no-log": True,
        } | {key: spec.params[key] for key in spec.params.keys() & {"api_version"}}
        catalogue.spare_price_look_ups(spec, listing)
        self._new_clients = partial(litellm_client.new_clients, spec, listing.provider, key)
        self._clients: tuple[Any, Any] | None = None

    async def send(self, prompt: Prompt, params: wire.Json, on_delta: OnDelta | None) -> tuple[Reply, Bill]:
        if self._chat:
            params, messages = params | wire.response_format(prompt), wire.messages(prompt, self._system_role)
        else:
            params = params | {"extra_body": params.get("extra_body", {}) | wire.completion_schema(prompt)}
            messages, on_delta = [{"role": "user", "content": wire.document(prompt)}], None
        if on_delta:
            params |= {"stream": True, "stream_options": {"include_usage": True}}
        trace, completion = _Trace(), Completion()
        try:
            received = await self._ask(messages, params, trace, completion, on_delta)
        except ProviderError:
            raise
        except Exception as error:  # litellm's errors share no base class, and a bad body raises anything
            failure = out_of_files(error) or _classify(error)
            if completion.begun:
                failure.mark_as_begun()
            raise failure from None
        return received.reply(trace.params(params), choices_with_forfeit(prompt) if self._logprobs else ())

    async def _ask(
        self,
        messages: list[wire.Json],
        params: wire.Json,
        trace: _Trace,
        completion: Completion,
        on_delta: OnDelta | None,
    ) -> Receiver | Completion:
        self._clients = self._clients or self._new_clients()
        litellm_client.on_delta.set(on_delta)
        try:
            response = await catalogue.litellm().acompletion(
                **self._options | params, messages=messages, logger_fn=trace, client=self._clients[0]
            )
            if on_delta:
                await self._add_stream(completion, response, on_delta)
            else:
                self._add_whole(completion, response, trace)
        except litellm_client.Taken as taken:
            if isinstance(taken.outcome, Receiver):
                return taken.outcome
            raise taken.outcome from taken.outcome.__cause__
        return completion

    def _add_whole(self, completion: Completion, response: Any, trace: _Trace) -> None:
        body: wire.Json = response.model_dump(include={"choices", "usage", "model", "service_tier"})
        if body.get("usage") and not _THINKING_COUNT.search(trace.response):
            body["usage"]["completion_tokens_details"] = None
        if json.dumps(body.get("model")) not in trace.response:
            body["model"] = None  # it is only the name that we asked for
        completion.add(body)
        if completion.finish == "stop" and (own := _OWN_REASON.search(trace.response)):
            completion.add({"choices": [{"provider_specific_fields": {"native_finish_reason": own[1]}}]})

    async def _add_stream(self, completion: Completion, stream: Any, on_delta: OnDelta) -> None:
        async for chunk in stream:
            delta = completion.add(chunk.model_dump(include={"choices"}))
            if delta.text or delta.thinking:
                on_delta(delta)
        # litellm ends every stream with "stop" and a count, whatever the provider sent.
        finish = stream.received_finish_reason or stream.intermittent_finish_reason
        if not finish:
            raise ProviderError(Fault.BROKEN, "the stream ended early")
        if completion.finish == "stop" and finish != "tool_calls":
            completion.add({"choices": [{"finish_reason": finish}]})
        for chunk in stream.chunks:
            if getattr(chunk, "usage", None):
                completion.add({"usage": chunk.usage.model_dump()})
        if "claude" in self.listing.model:
            completion.usage.pop("completion_tokens_details", None)  # it may count the visible summary

    async def close(self) -> None:
        if self._clients:
            await self._clients[1].aclose()
            self._clients = None


def _at_azure(spec: ModelSpec) -> ModelSpec:
    """litellm adds the path to the resource's address itself, and takes /openai/v1 as a version."""
    resource, pasted, path = (spec.api_base or "").partition("/openai/")
    if not pasted:
        return spec
    params = {"api_version": "v1"} | spec.params if path.startswith("v1") else spec.params
    return spec.model_copy(update={"api_base": resource, "params": params})


def _classify(error: Exception) -> ProviderError:
    status = getattr(error, "status_code", None)
    text = f"{str(error).split('Traceback')[0]} {getattr(error, 'body', None) or ''}".strip()
    chain = causes(error)
    kinds = " ".join(type(cause).__name__ for cause in chain)
    if re.search("ClientConnector|Proxy", kinds):
        return ProviderError(Fault.UNREACHABLE, without_login(str(chain[-1])))
    if untrusted := [cause for cause in chain if "CERTIFICATE_VERIFY_FAILED" in str(cause)]:
        return ProviderError(Fault.UNREACHABLE, str(untrusted[-1]))
    # litellm reports these as a 500 or a 422, but the server sent no such thing, and may have charged.
    broken = re.search("Connection|ReadError|Protocol|Decode|Validation", kinds) or re.search(
        "valid response block|provider returned a response|APIConnectionError", text
    )
    if broken or not isinstance(status, int):
        return ProviderError(Fault.BROKEN, text)
    headers = getattr(error, "litellm_response_headers", None) or {}
    return from_status(status, text, headers.get("retry-after"))
