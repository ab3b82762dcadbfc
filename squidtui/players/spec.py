"""A `[[models]]` entry of a grid."""

import json
import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, Self
from urllib.parse import SplitResult, parse_qs, urlsplit

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from squidtui_engine.errors import suggest
from squidtui_engine.text import plain

SIMULATED, DIRECT, HUMAN = "sim/", "direct/", "human"
FLEX = "flex"
"""The service tier that is slower and costs half."""
_SECRET_PARAM = re.compile(r"key|secret|password|authorization|headers|credentials|(?:^|_)token$", re.I)
_OUR_PARAMS = {
    *("model", "messages", "prompt", "stream", "stream_options", "n", "response_format", "tools"),
    *("api_base", "base_url", "timeout", "max_retries", "num_retries", "fallbacks"),
    *("cache", "caching", "mock_response", "drop_params"),
}


def word(value: object) -> object:
    """Let `Not_Allowed` and `not allowed` mean `not-allowed`."""
    return re.sub(r"[\s_]+", "-", value.strip().lower()) if isinstance(value, str) else value


def as_list(value: object) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class GridTable(BaseModel):
    """A table in a grid file. Its keys may be in any case, and an unknown one is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: object) -> object:
        if not isinstance(table, dict):
            return table
        tidied: dict[str, object] = {}
        for written, value in table.items():
            key = written.strip().lower().replace("-", "_")
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {written!r}. {cls.advice_on(key)}")
            if key in tidied:
                raise ValueError(f"{key} is given twice. Keep one.")
            tidied[key] = value
        return tidied

    @classmethod
    def advice_on(cls, unknown_key: str) -> str:
        return suggest(unknown_key, cls.model_fields)


class Price(GridTable):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


A_PRICE = {"price": {"input": 0.1, "output": 0.4}}
"""An example, for a message."""


class Endpoint(StrEnum):
    CHAT = "chat"
    COMPLETIONS = "completions"  # plain text, for base models


def _as_azure_takes_it(url: SplitResult, version: str) -> str:
    resource, _, path = url.path.partition("/openai/")
    deployment = path.split("/")[1] if path.startswith("deployments/") else "DEPLOYMENT"
    return (
        f'for Azure, name the model "azure/{deployment}", give api_base as "{url.scheme}://{url.netloc}'
        f'{resource}", and set the parameter api_version to "{version}".'
    )


class ModelSpec(GridTable):
    name: Name
    label: Name | None = None
    params: dict[str, Any] = Field(default_factory=dict)
    api_base: str | None = None
    api_key_env: str | None = None
    price: Price | None = None
    constrained: bool = False
    logprobs: bool = False
    endpoint: Annotated[Endpoint, BeforeValidator(word)] = Endpoint.CHAT
    base_of: Name | None = None
    """The label of the tuned model that was made from this one."""
    requests_per_minute: Positive | None = None
    tokens_per_minute: Positive | None = None
    served_as: Annotated[tuple[Name, ...], BeforeValidator(as_list)] = ()
    """Names that a server gives to this one model."""
    system_role: bool = True
    """If false, the system text is sent at the head of the user message."""
    system_prompt: str = ""
    """It opens every system message. A grid names a file, and here it is the text."""

    @property
    def title(self) -> str:
        """What the stored data calls this entry."""
        return self.label or self.name

    @property
    def simulated(self) -> bool:
        return self.name.startswith(SIMULATED)

    @property
    def sent_params(self) -> dict[str, Any]:
        extra = self.params.get("extra_body")
        return self.params | (extra if isinstance(extra, dict) else {})

    @property
    def service_tier(self) -> str:
        return str(self.sent_params.get("service_tier", "")).lower()

    @property
    def max_tokens(self) -> int | None:
        """The user's own limit on a reply. Some servers take 0 or -1 for no limit."""
        sent = self.sent_params
        limit = sent.get("max_completion_tokens", sent.get("max_tokens"))
        return int(limit) if isinstance(limit, int | float) and limit >= 1 else None

    @classmethod
    def advice_on(cls, unknown_key: str) -> str:
        if unknown_key in ("api_key", "key"):
            return 'Put the key in an environment variable or .env, and name it: api_key_env = "MY_KEY".'
        if unknown_key in ("temperature", "top_p", "max_tokens", "reasoning_effort", "accuracy"):
            return f"It goes in params: params = {{ {unknown_key} = ... }}."
        return super().advice_on(unknown_key)

    @field_validator("name")
    @classmethod
    def _lower_case_route(cls, name: str) -> str:
        route, slash, model = name.partition("/")
        if name.lower().startswith(SIMULATED):
            return name.lower()
        return f"{route.lower()}/{model}" if slash else name

    @field_validator("params")
    @classmethod
    def _storable_params(cls, params: dict[str, Any]) -> dict[str, Any]:
        try:
            written = json.dumps(params, allow_nan=False)
        except (TypeError, ValueError):
            raise ValueError(
                "only text, finite numbers, lists and tables can be sent. Quote dates."
            ) from None
        for key in re.findall(r'"([\w-]+)": ', written):
            if _SECRET_PARAM.search(key) and key != "prompt_cache_key":
                raise ValueError(f"{key} would be stored with the data. Remove it, and use api_key_env.")
        if ours := sorted(_OUR_PARAMS & params.keys()):
            raise ValueError(f"{ours[0]} is set by squidtui. Remove it from params.")
        return params

    @field_validator("api_base")
    @classmethod
    def _plain_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError('write a whole URL, such as "http://127.0.0.1:8000/v1".')
        query = parse_qs(parts.query)
        if "api-version" in query and not parts.username:
            raise ValueError(_as_azure_takes_it(parts, query["api-version"][0]))
        if parts.username or parts.password or parts.query:
            raise ValueError(
                "the URL is stored with the data, so it may hold no login or query. Use api_key_env."
            )
        return re.sub(r"(?:(?:/chat)?/completions|/responses)$", "", url.strip().rstrip("/"))

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        # Some keys are valid identifiers, but they are long and of mixed case.
        if name and not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,63}|[A-Za-z_][A-Za-z0-9_]{0,23}", name):
            raise ValueError('give the name of an environment variable, such as "MY_KEY", never the key.')
        return name

    @model_validator(mode="after")
    def _usable_title(self) -> Self:
        if self.title.lower() == HUMAN or plain(self.title) != self.title or "\n" in self.title:
            raise ValueError(f"{self.title!r} cannot name a model. Choose another label.")
        return self

    @model_validator(mode="after")
    def _usable_logprobs(self) -> Self:
        if not self.logprobs or self.simulated:
            return self
        if not self.constrained:
            raise ValueError(
                "logprobs = true needs constrained = true, since the chance of FORFEIT is read from a JSON "
                "answer. Add it, or remove logprobs."
            )
        if "logprobs" in self.params:
            raise ValueError("logprobs is set by squidtui when logprobs = true. Remove it from params.")
        count = self.params.get("top_logprobs", 1)
        if type(count) is not int or count < 1:
            raise ValueError("params.top_logprobs is how many tokens to list. Give a whole number above 0.")
        return self
