"""What a player sends back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from squidtui_engine.errors import InputError
from squidtui_engine.reading import LATEST_READER, READERS, Cause, Reader

PROMPT_BLOCKED = "prompt_blocked"
"""The finish reason of a call whose prompt the provider's filter refused."""


class Source(StrEnum):
    """Where a token count came from."""

    REPORTED = "reported"
    ESTIMATED = "estimated"


@dataclass(frozen=True)
class Usage:
    """Token counts. A missing count is None, never 0."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    """They include the thinking."""
    output_source: Source | None = None
    thinking_tokens: int | None = None
    thinking_source: Source | None = None


@dataclass(frozen=True)
class Reply:
    text: str | None
    """The content as it arrived, with any thinking that the provider left in it."""
    reasoning: str | None = None
    """Thinking that the provider sent apart from the content."""
    finish_reason: str | None = "stop"
    usage: Usage = field(default_factory=Usage)
    params: Mapping[str, object] = field(default_factory=dict)
    """The parameters that were really sent."""
    served_model: str | None = None
    latency: float | None = None
    """The seconds that it took. For a person, that is the response time."""
    cost: float | None = None
    """In US dollars, where a price is known."""
    host: str | None = None
    """Who ran the model, where a router such as OpenRouter says so."""
    reader_version: int = LATEST_READER
    """A stored reply keeps the one that read it when it arrived."""
    p_forfeit: float | None = None
    """The chance of FORFEIT among the legal choices, from token probabilities."""
    legal_mass: float | None = None
    """The share of all probability that the legal choices held."""

    @property
    def reader(self) -> Reader:
        if self.reader_version not in READERS:
            raise InputError(f"This squidtui has no reader {self.reader_version} of replies. Upgrade it.")
        return READERS[self.reader_version]

    @property
    def blocked(self) -> bool:
        return self.finish_reason == PROMPT_BLOCKED

    @property
    def why_unusable(self) -> Cause | None:
        """Why nothing in it can be trusted, whatever was asked, if that is so."""
        return Cause.BLOCKED if self.blocked else self.reader.why_unusable(self.answer, self.finish_reason)

    @cached_property
    def _parts(self) -> tuple[str, str]:
        return self.reader.split_thinking(self.text or "")

    @property
    def answer(self) -> str:
        """The visible answer."""
        return self._parts[1]

    @property
    def thinking(self) -> str:
        """All the thinking, wherever it arrived."""
        inline = self._parts[0]
        apart = (self.reasoning or "").strip()
        return apart if inline in apart else f"{apart}\n{inline}".strip()
