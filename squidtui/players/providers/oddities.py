"""Where each provider departs from the rest, in one table.

Gateways pass on the words of the provider behind them, so errors and finish reasons are matched against
every entry, whatever the model's name. Whole formats are in `formats`, and token counts in `usage`.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from squidtui.players.spec import ModelSpec

STOP, LENGTH, FILTERED, TOOL_CALLS = "stop", "length", "content_filter", "tool_calls"


@dataclass(frozen=True)
class Oddities:
    # Patterns in the body of an error, in any case.
    prompt_blocked: str = ""
    reply_withheld: str = ""
    """The model wrote, perhaps at a charge, and the provider sent an error in its place."""
    too_long: str = ""
    spent: str = ""
    bad_key: str = ""
    busy: str = ""
    """It reads like a spent account, but a short wait mends it."""
    over_allowance: str = ""
    """This one request is larger than all that the account may use in a minute."""
    no_system_role: str = ""
    no_schema: str = ""

    statuses: Mapping[str, int] = field(default_factory=dict)
    """The HTTP status that each of its own error codes stands for."""
    finish_reasons: Mapping[str, str] = field(default_factory=dict)
    """Its own reasons, in lower case, and their usual spellings."""
    broken_off: tuple[str, ...] = ()
    """Reasons with no usual spelling, which gateways pass on as "stop"."""

    # Patterns in "HOST NAME": the host of api_base, if any, and the model's name.
    thinks_beyond_limit: str = ""
    wants_max_completion_tokens: str = ""
    refuses_schema: str = ""
    counts_in_logprobs: str = ""
    """It takes `logprobs` as the number of tokens to list."""


PROVIDERS = {
    "Alibaba": Oddities(
        prompt_blocked=r"data_?inspection_?failed|input (?:text )?data may contain inappropriate",
        reply_withheld=r"output (?:text )?data may contain inappropriate",
        too_long=r"range of input length should be",
        spent=r"arrearage|account is in good standing|FreeTierOnly|free allocated quota exceeded",
        busy=r"(?<!free )allocated quota exceeded",
        thinks_beyond_limit=r"dashscope",
    ),
    "Anthropic": Oddities(
        reply_withheld=r"output blocked by content filtering",
        too_long=r"prompt is too long|exceed context limit",
        spent=r"credit.balance|spend.limit|specified (?:\w+ )?api usage limits",
        statuses={
            "authentication_error": 401,
            "billing_error": 402,
            "permission_error": 403,
            "not_found_error": 404,
            "rate_limit_error": 429,
            "api_error": 500,
            "timeout_error": 504,
            "overloaded_error": 529,
        },
        finish_reasons={
            "end_turn": STOP,
            "stop_sequence": STOP,
            "max_tokens": LENGTH,
            "model_context_window_exceeded": LENGTH,
            "refusal": FILTERED,
            "tool_use": TOOL_CALLS,
        },
        broken_off=("pause_turn", "compaction"),
    ),
    "Azure": Oddities(
        prompt_blocked=r"(?:code|type)\W+content_filter\b|ResponsibleAIPolicyViolation"
        r"|content management policy",
        wants_max_completion_tokens=r"\.openai\.azure\.com ",
    ),
    "Bedrock": Oddities(
        too_long=r"input is too long|too many input tokens",
        no_system_role=r"(?:doesn.t|does not) support system messages",
        finish_reasons={"guardrail_intervened": FILTERED, "content_filtered": FILTERED},
    ),
    "Chat templates": Oddities(
        no_system_role=r"system (?:role|messages?|prompts?) (?:is |are )?not (?:supported|allowed)"
        r"|conversation roles must alternate|only user(?:,| and) assistant (?:and tool )?roles"
    ),
    "Cohere": Oddities(finish_reasons={"complete": STOP, "error_toxic": FILTERED, "tool_call": TOOL_CALLS}),
    "DeepSeek": Oddities(
        prompt_blocked=r"content exists risk",
        spent=r"insufficient.balance",
        no_schema=r"response_format type is unavailable",
        refuses_schema=r"^api\.deepseek\.com | deepseek/",
    ),
    "Gemini": Oddities(
        prompt_blocked=r"blockReason",
        too_long=r"exceeds the maximum number of tokens allowed",
        # It says "exceeded your current quota" of a one-minute limit too.
        spent=r"per.?day|spend(?:ing)? cap|prepa\w+ credits? (?:are|is) depleted",
        no_system_role=r"(?:developer|system) instruction is not enabled",
        bad_key=r"api.key.(?:not valid|invalid|expired)",
        finish_reasons=dict.fromkeys(
            ("safety", "recitation", "blocklist", "prohibited_content", "spii", "language", "escalation"),
            FILTERED,
        ),
        broken_off=("other", "malformed_function_call", "malformed_response", "unexpected_tool_call"),
    ),
    "Groq": Oddities(too_long=r"reduce the length of the messages", statuses={"498": 429}),
    "llama.cpp": Oddities(too_long=r"exceeds the available context size|exceed_context_size"),
    "LM Studio": Oddities(too_long=r"greater than the context length"),
    "MiniMax": Oddities(
        prompt_blocked=r"input new_sensitive",
        reply_withheld=r"output new_sensitive",
        too_long=r"context window exceeds limit",
        statuses={"1002": 429, "1004": 401, "1008": 402},
    ),
    "Mistral": Oddities(finish_reasons={"model_length": LENGTH}),
    "Moonshot": Oddities(
        prompt_blocked=r"considered high risk",
        too_long=r"exceeded model token limit",
        spent=r"exceeded_current_quota_error",
    ),
    "OpenAI": Oddities(
        prompt_blocked=r"code\W+invalid_prompt|violating our usage polic|content_policy_violation"
        r"|code\W+\w+_policy(?:_violation)?\b",
        reply_withheld=r"could not finish the message because max_tokens",
        too_long=r"context.length.exceeded|maximum context length|exceeds the context window"
        r"|input tokens exceed the configured limit",
        spent=r"insufficient.quota|billing.hard.limit|billing.not.active|usage_limit_exceeded",
        busy=r"per day \([RT]PD\).{0,120}try again in [\d.]+m?s\b",
        over_allowance=r"request too large for .{0,200}?tokens per min",  # Groq has the same words
        no_system_role=r"does not support \W{0,3}system\W{0,3} with this model",
        statuses={
            "invalid_request_error": 400,
            "invalid_api_key": 401,
            "insufficient_quota": 402,
            "model_not_found": 404,
            "rate_limit_exceeded": 429,
            "server_error": 500,
        },
        finish_reasons={"function_call": TOOL_CALLS},
        wants_max_completion_tokens=r"^api\.openai\.com |[ /](?:o\d|gpt-[5-9])(?:$|[-.])",
    ),
    "OpenRouter": Oddities(
        prompt_blocked=r"flagged_input|requires moderation|metadata\W+reasons\W",
        spent=r"insufficient.credit|budget limit exceeded|key limit exceeded",
        busy=r"openrouter_in_flight_budget|in_flight_budget_exhausted",
    ),
    "Together and TGI": Oddities(
        too_long=r"`inputs` tokens \+ `max_new_tokens` must be",
        finish_reasons={"eos": STOP, "eos_token": STOP},
        counts_in_logprobs=r"^api\.together\.\w+ | together_ai/",
    ),
    "vLLM and SGLang": Oddities(
        too_long=r"longer than the (?:model's context|maximum model) length", broken_off=("repetition",)
    ),
    "xAI": Oddities(
        prompt_blocked=r"content violates usage guidelines",
        too_long=r"maximum prompt length",
        spent=r"used all available credits|spending.limit",
        bad_key=r"incorrect api key",
        thinks_beyond_limit=r"\bapi\.x\.ai | xai/|[ /]grok-",
    ),
    "Z.ai": Oddities(
        prompt_blocked=r"code\W+1301\b",
        reply_withheld=r"contentFilter[^\]]{0,40}assistant",
        spent=r"monthly limit exhausted|usage limit reached for|余额不足",
        finish_reasons={"sensitive": FILTERED},
    ),
}


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(filter(None, patterns)), re.I)


_ALL = PROVIDERS.values()
PROMPT_BLOCKED = _any_of(one.prompt_blocked for one in _ALL)
REPLY_WITHHELD = _any_of(one.reply_withheld for one in _ALL)
TOO_LONG = _any_of(one.too_long for one in _ALL)
SPENT = _any_of(one.spent for one in _ALL)
BAD_KEY = _any_of(one.bad_key for one in _ALL)
BUSY = _any_of(one.busy for one in _ALL)
OVER_ALLOWANCE = _any_of(one.over_allowance for one in _ALL)
NO_SYSTEM_ROLE = _any_of(one.no_system_role for one in _ALL)
NO_SCHEMA = _any_of(one.no_schema for one in _ALL)
STATUSES = {code: status for one in _ALL for code, status in one.statuses.items()}
FINISH_REASONS = {usual: usual for usual in (STOP, LENGTH, FILTERED, TOOL_CALLS)} | {
    own: usual for one in _ALL for own, usual in one.finish_reasons.items()
}
BROKEN_OFF = {reason for one in _ALL for reason in one.broken_off}


def thinks_beyond_limit(spec: ModelSpec) -> bool:
    return _matches(spec, (one.thinks_beyond_limit for one in _ALL))


def wants_max_completion_tokens(spec: ModelSpec) -> bool:
    return _matches(spec, (one.wants_max_completion_tokens for one in _ALL))


def refuses_schema(spec: ModelSpec) -> bool:
    return _matches(spec, (one.refuses_schema for one in _ALL))


def counts_in_logprobs(spec: ModelSpec) -> bool:
    return _matches(spec, (one.counts_in_logprobs for one in _ALL))


def _matches(spec: ModelSpec, patterns: Iterable[str]) -> bool:
    host = urlsplit(spec.api_base or "").hostname or ""
    return bool(_any_of(patterns).search(f"{host} {spec.name}"))
