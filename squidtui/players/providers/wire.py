"""The OpenAI request and reply shapes, which both routes speak."""

from collections.abc import Mapping
from typing import Any, Protocol

from squidtui.players.base import Delta, OnDelta
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.spec import Price
from squidtui_engine.prompts import Prompt
from squidtui_engine.reply import Reply, Source, Usage

Json = dict[str, Any]

_FINISH_REASONS = {
    "model_context_window_exceeded": "length",
    "max_tokens": "length",
    "model_length": "length",
}
_ABORTED = {"abort", "error", "insufficient_system_resource"}
# A base model goes on writing turns of its own unless something stops it.
COMPLETION_DEFAULTS: Json = {"max_tokens": 512, "stop": ["\n#"]}


class Route(Protocol):
    """A way to reach a model."""

    @property
    def price(self) -> Price | None: ...

    @property
    def most_output_tokens(self) -> int | None: ...

    async def send(self, prompt: Prompt, params: Json, on_delta: OnDelta | None) -> Reply:
        """Make exactly one request. Raises ProviderError."""

    async def close(self) -> None: ...


def messages(prompt: Prompt) -> list[Json]:
    return [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}]


def document(prompt: Prompt) -> str:
    """Lay the prompt out as one text for a base model to continue."""
    return f"{prompt.system}\n\n{prompt.user}\n\n# Answer\n"


def response_format(prompt: Prompt) -> Json:
    if prompt.schema is None:
        return {}
    schema = {"name": "answer", "strict": True, "schema": prompt.schema}
    return {"response_format": {"type": "json_schema", "json_schema": schema}}


def completion_schema(prompt: Prompt) -> Json:
    """On this endpoint vLLM reads `response_format`, and llama.cpp reads `json_schema`."""
    return response_format(prompt) | ({"json_schema": prompt.schema} if prompt.schema else {})


def read_reply(body: Any, params: Mapping[str, object]) -> Reply:
    """Read a whole reply. One that is malformed or that the server aborted is the provider's failure."""
    try:
        choice = body["choices"][0]
        message = choice["message"] if "message" in choice else {"content": choice["text"]}
        native = (choice.get("provider_specific_fields") or {}).get("native_finish_reason")
        finish = _FINISH_REASONS.get(native or choice.get("finish_reason"), choice.get("finish_reason"))
        if {native, finish} & _ABORTED or choice.get("error"):
            raise ProviderError(Fault.BROKEN, "the server aborted the reply")
        parts = _delta_of(message)
        refusal = message.get("refusal") or (message.get("provider_specific_fields") or {}).get("refusal")
        return Reply(
            text=parts.text or (str(refusal) if refusal else None),
            reasoning=parts.thinking or None,
            finish_reason="content_filter" if refusal else finish and str(finish),
            usage=_usage(body.get("usage") or {}),
            params=params,
            served_model=str(body.get("model") or "") or None,
        )
    except (AttributeError, LookupError, TypeError):
        raise ProviderError(Fault.BROKEN, f"not a completion: {body!r}") from None


def _delta_of(message: Json) -> Delta:
    text = message.get("content") or ""
    extra = message.get("provider_specific_fields") or {}
    thinking = message.get("reasoning_content") or message.get("reasoning") or extra.get("reasoning") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    if not isinstance(text, str) or not isinstance(thinking, str):
        raise TypeError
    return Delta(text, thinking)


def _count(value: object) -> int | None:
    return value if type(value) is int and 0 <= value < 2**31 else None


def _usage(usage: Json) -> Usage:
    # Servers and litellm both write 0 for a count that they lack.
    output = _count(usage.get("completion_tokens")) or None
    thinking = (
        _count((usage.get("completion_tokens_details") or {}).get("reasoning_tokens")) if output else None
    )
    return Usage(
        _count(usage.get("prompt_tokens")) or None,
        output,
        None if output is None else Source.REPORTED,
        thinking,
        None if thinking is None else Source.REPORTED,
    )


class Chunks:
    """Gathers a streamed reply into the shape of a whole one."""

    def __init__(self, on_delta: OnDelta) -> None:
        self._on_delta = on_delta
        self._deltas: list[Delta] = []
        self._choice: Json = {}
        self._rest: Json = {}

    def add(self, chunk: Any) -> None:
        try:
            if chunk.get("error"):
                raise ProviderError(Fault.BROKEN, f"the stream failed: {chunk['error']}")
            self._rest |= {key: chunk[key] for key in ("usage", "model") if chunk.get(key)}
            choice = (chunk.get("choices") or [{}])[0]
            delta = _delta_of(choice.get("delta") or {})
        except (AttributeError, LookupError, TypeError):
            raise ProviderError(Fault.BROKEN, f"not a chunk: {chunk!r}") from None
        if choice.get("finish_reason"):
            self._choice = choice
        if delta.text or delta.thinking:
            self._deltas.append(delta)
            self._on_delta(delta)

    def body(self) -> Json:
        if not self._choice:
            raise ProviderError(Fault.BROKEN, "the stream ended early")
        message = {
            "content": "".join(delta.text for delta in self._deltas),
            "reasoning_content": "".join(delta.thinking for delta in self._deltas),
        }
        return self._rest | {"choices": [self._choice | {"message": message}]}
