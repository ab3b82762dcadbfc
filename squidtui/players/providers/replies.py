"""Reading a completion in OpenAI's shape, whole or in chunks, as a reply or as the provider's failure."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from squidtui.players.base import Delta
from squidtui.players.providers import oddities
from squidtui.players.providers.diagnosis import from_body
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.forfeit_chance import with_chance
from squidtui.players.providers.logprobs import read_tokens
from squidtui.players.providers.oddities import FILTERED, LENGTH, STOP, TOOL_CALLS
from squidtui.players.providers.usage import Bill, read_bill
from squidtui.players.providers.wire import Json
from squidtui_engine.reply import Reply

_FAILED = re.compile(r"error|abort|fail|cancel|time.?out|timed.out|overload|insufficient|unavailable", re.I)
_THINKING_BLOCKS = ("thinking", "redacted_thinking", "reasoning")
_SCHEMA_TOOL = "json_tool_call"  # litellm asks for a schema as this tool, where a provider has no other way


@dataclass
class Completion:
    """All that has arrived of one reply."""

    text: list[str] = field(default_factory=list)
    thinking: list[str] = field(default_factory=list)
    refusal: str = ""
    thought: bool = False
    """Whether there is any sign of thinking, even with its text withheld."""
    tool: str | None = None
    tool_arguments: str = ""
    has_choice: bool = False
    finish: str | None = None
    usage: Json = field(default_factory=dict)
    model: str | None = None
    host: str | None = None
    tier: str | None = None
    error: object = None
    logprobs: list[object] = field(default_factory=list)

    def add(self, body: Any) -> Delta:
        """Take in a whole body or a chunk. A malformed one raises an error such as TypeError."""
        if isinstance(usage := body.get("usage") or (body.get("x_groq") or {}).get("usage"), dict):
            self.usage |= {key: value for key, value in usage.items() if value or not self.usage.get(key)}
        self.model = _name(body.get("model")) or self.model
        self.host = _name(body.get("provider")) or self.host
        self.tier = _name(body.get("service_tier")) or self.tier
        self.error = self.error or _error_in(body)
        if not body.get("choices"):
            return Delta()
        choice = body["choices"][0]
        self.error = self.error or choice.get("error")
        if logprobs := choice.get("logprobs") or body.get("logprobs"):
            self.logprobs.append(logprobs)
        self.finish = _finish_reason(choice) or self.finish
        self.has_choice |= bool(self.finish or choice.keys() & {"message", "delta", "text"})
        return self._add_message(
            choice.get("delta") or choice.get("message") or {"content": choice.get("text")}
        )

    def _add_message(self, message: Json) -> Delta:
        if extra := message.get("provider_specific_fields"):
            message = extra | {key: value for key, value in message.items() if value}
        text = message.get("content") or ""
        thinking = (
            message.get("reasoning_content") or message.get("reasoning") or message.get("thinking") or ""
        )
        blocks = message.get("thinking_blocks") or message.get("reasoning_details") or []
        if isinstance(text, list):
            blocks = [block for block in text if block.get("type") in _THINKING_BLOCKS] or blocks
            self.refusal += "".join(block.get("refusal") or "" for block in text)
            text = "".join(block["text"] for block in text if block.get("type") in ("text", "output_text"))
        if not thinking or not isinstance(thinking, str):
            thinking = _words(thinking or blocks)
        if not isinstance(text, str):
            raise TypeError
        self.thought |= bool(blocks or message.get("extra_content"))  # the latter holds Gemini's signature
        self.refusal += str(message.get("refusal") or "")
        for call in message.get("tool_calls") or ():
            function = call.get("function") or {}
            self.tool = self.tool or function.get("name") or "unnamed"
            self.tool_arguments += str(function.get("arguments") or "")
        self.text.append(text)
        self.thinking.append(thinking)
        return Delta(text, thinking)

    def reply(
        self, params: Mapping[str, object], choices: Sequence[str] = (), retry_after: str | None = None
    ) -> tuple[Reply, Bill]:
        """Raises ProviderError where the provider failed, whatever the model had written by then.

        Given a decision's `choices`, the reply has the chance of FORFEIT among them, if that can be read.
        """
        text, thinking, finish = "".join(self.text), "".join(self.thinking), self.finish
        if self.tool == _SCHEMA_TOOL:
            text, finish = self.tool_arguments, STOP if finish == TOOL_CALLS else finish
        elif self.tool and not text and finish in (STOP, None):
            finish = TOOL_CALLS
        if self.refusal:
            text, finish = text or self.refusal, FILTERED
        bill = replace(read_bill(self.usage), tier=self.tier)
        if failure := self._failure(bill, retry_after):
            if not (failure.fault is Fault.BLOCKED and self.begun):
                raise self.charged(failure)
            finish = FILTERED  # the prompt got through, so it was the reply that was stopped
        reply = Reply(
            text=text or None,
            reasoning=thinking or None,
            finish_reason=finish,
            usage=bill.usage(hidden_thinking=self.thought),
            params=params,
            served_model=self.model,
            host=self.host,
        )
        if choices and not self.thought:
            reply = with_chance(reply, read_tokens(self.logprobs), choices)
        return reply, bill

    @property
    def begun(self) -> bool:
        return any(self.text) or any(self.thinking) or bool(self.refusal or self.tool or self.thought)

    def charged(self, failure: ProviderError) -> ProviderError:
        """Note on a failure what is known of its charge."""
        failure.bill = read_bill(self.usage)
        if self.begun or failure.bill.output_tokens:
            failure.mark_as_begun()
        return failure

    def _failure(self, bill: Bill, retry_after: str | None) -> ProviderError | None:
        if self.error:
            return from_body(self.error, retry_after)
        if not self.has_choice:
            return ProviderError(Fault.BROKEN, "not a completion")
        if self.finish not in (STOP, None) and _FAILED.search(self.finish or ""):
            return ProviderError(Fault.BROKEN, f"the server aborted the reply ({self.finish})")
        # Even a model that stops at once writes an end token.
        nothing_written = bill.output_tokens == 0 or (bill.output_tokens is None and self.finish is None)
        if nothing_written and not self.begun and self.finish not in (FILTERED, LENGTH):
            return ProviderError(Fault.BROKEN, "the reply is empty, and has no output tokens")
        return None


def _name(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _error_in(body: Json) -> object:
    if isinstance(error := body.get("error"), str) and error:
        return {key: body[key] for key in ("error", "code", "status") if key in body}
    if body.get("object") == "error":  # SGLang, and vLLM's older versions
        return body
    minimax = body.get("base_resp")
    return error or (minimax if minimax and minimax.get("status_code") else None)


def _words(blocks: Any) -> str:
    """Find the text in blocks of thinking, which providers nest and name in several ways."""
    if isinstance(blocks, list):
        return "".join(map(_words, blocks))
    if isinstance(blocks, dict):
        return _words(blocks.get("thinking") or blocks.get("text") or blocks.get("summary"))
    return blocks if isinstance(blocks, str) else ""


def _finish_reason(choice: Json) -> str | None:
    """Return the provider's own reason, in its usual spelling if it has one."""
    # litellm and its proxy turn a reason that they do not know into "stop", and keep the real one here.
    hidden = (choice.get("provider_specific_fields") or {}).get("native_finish_reason")
    given = _usual(choice.get("finish_reason"))
    if hidden and _usual(hidden) != TOOL_CALLS:
        return _usual(hidden)
    # OpenRouter adds the host's reason to every reply, so an unknown one may well mean "stop".
    native = _usual(choice.get("native_finish_reason"))
    if native and given in (STOP, None):
        unfinished = native in (LENGTH, FILTERED) or native.lower() in oddities.BROKEN_OFF
        if unfinished or _FAILED.search(native):
            return native
    return given


def _usual(reason: object) -> str | None:
    return oddities.FINISH_REASONS.get(str(reason).lower(), str(reason)) if reason else None
