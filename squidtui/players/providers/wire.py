"""What a route is, and the OpenAI request shape, which both routes speak."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple, Protocol

from squidtui.players.base import OnDelta
from squidtui.players.providers.usage import Bill
from squidtui.players.spec import Price
from squidtui_engine.prompts import Prompt
from squidtui_engine.reply import Reply

Json = dict[str, Any]

# A base model goes on writing turns of its own unless something stops it.
COMPLETION_DEFAULTS: Json = {"max_tokens": 512, "stop": ["\n#"]}


@dataclass(frozen=True)
class Context:
    """How many tokens a model can hold at once."""

    tokens: int
    fix: str = "Choose a model with a larger context"
    assumed: bool = False
    """Whether this is only Ollama's default, for want of an answer."""


OLLAMA_FIX = "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH"
OLLAMA_DEFAULT = Context(4096, OLLAMA_FIX, assumed=True)


class Server(NamedTuple):
    """What a server says of itself."""

    context: Context | None = None
    models: Sequence[str] = ()


@dataclass(frozen=True)
class Listing:
    """What is known of a model before any call."""

    model: str
    provider: str
    price: Price | None = None
    most_output_tokens: int | None = None
    context: Context | None = None
    retires: date | None = None
    successor: str | None = None
    tier_prices: Mapping[str, Price] = field(default_factory=dict)
    """The prices of the service tiers other than the usual one."""
    price_source: str = ""


class Route(Protocol):
    """A way to reach a model."""

    @property
    def listing(self) -> Listing: ...

    @property
    def dropped_params(self) -> Sequence[str]: ...

    async def send(self, prompt: Prompt, params: Json, on_delta: OnDelta | None) -> tuple[Reply, Bill]:
        """Make exactly one request. Raises ProviderError."""

    async def close(self) -> None: ...


def messages(prompt: Prompt, system_role: bool) -> list[Json]:
    if not system_role:
        return [{"role": "user", "content": f"{prompt.system}\n\n{prompt.user}"}]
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
