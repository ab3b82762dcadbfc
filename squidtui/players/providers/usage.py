"""What a response says was used and charged, wherever the provider puts it."""

from dataclasses import dataclass
from typing import Any

from squidtui.players.spec import Price
from squidtui_engine.reply import Source, Usage

_XAI_TICKS_PER_DOLLAR = 1e10
# What writing a token to the prompt cache costs on top of its input price, and what keeping it an hour adds.
_CACHE_WRITE_SURCHARGE, _CACHE_HOUR_SURCHARGE = 0.25, 0.75


@dataclass(frozen=True)
class Bill:
    """A response's own account. Whatever it leaves out is None."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    """They include the thinking."""
    thinking_tokens: int | None = None
    total_tokens: int | None = None
    cache_surcharge: float = 0.0
    """What writing to the prompt cache adds, counted in input tokens."""
    stated: float | None = None
    """The charge in US dollars, where the provider names one."""
    tier: str | None = None
    """The service tier that served it, in the provider's spelling."""

    def usage(self, hidden_thinking: bool) -> Usage:
        # Servers and litellm both write 0 for a count that they lack.
        output = self.output_tokens or None
        thinking = self.thinking_tokens if output else None
        if hidden_thinking and not thinking:
            thinking = None
        return Usage(
            self.input_tokens,
            output,
            None if output is None else Source.REPORTED,
            thinking,
            None if thinking is None else Source.REPORTED,
        )

    def cost(self, price: Price | None, input_tokens: int, output_tokens: int) -> float | None:
        """Price a reply whose counts may be estimates, at no less than the provider says."""
        if price is None:
            return self.stated
        output_tokens = max(output_tokens, (self.total_tokens or 0) - input_tokens)
        return max(price.of(input_tokens + self.cache_surcharge, output_tokens), self.stated or 0)

    def cost_of_failure(self, price: Price | None) -> float | None:
        """Price a failed call from reported figures alone. A provider may waive the charge for one."""
        if self.stated is not None:
            return self.stated
        if self.input_tokens is None or self.output_tokens is None:
            return None
        return self.cost(price, self.input_tokens, self.output_tokens)


def read_bill(usage: object) -> Bill:
    if not isinstance(usage, dict):
        return Bill()
    details = _table(usage, "completion_tokens_details") or _table(usage, "output_tokens_details")
    thinking = _count(details, "reasoning_tokens", "thinking_tokens")
    if not thinking and "reasoning_tokens" in usage:  # SGLang
        thinking = _count(usage, "reasoning_tokens") or thinking
    output, total = _count(usage, "completion_tokens", "output_tokens"), _count(usage, "total_tokens")
    written = _count(usage, "cache_creation_input_tokens") or 0
    prompt = _count(usage, "prompt_tokens", "input_tokens") or 0
    if cached := written + (_count(usage, "cache_read_input_tokens") or 0):
        unexplained = (total or 0) - prompt - (output or 0)
        # Anthropic counts cached tokens apart from the prompt. Only some gateways add them in.
        if (
            "prompt_tokens" not in usage
            or cached > prompt
            or cached in (unexplained, unexplained - (thinking or 0))
        ):
            prompt += cached
    written = written or _count(_table(usage, "prompt_tokens_details"), "cache_write_tokens") or 0
    for_an_hour = _count(_table(usage, "cache_creation"), "ephemeral_1h_input_tokens") or 0
    surcharge = written * _CACHE_WRITE_SURCHARGE + for_an_hour * _CACHE_HOUR_SURCHARGE

    # xAI and some Gemini gateways leave thinking out of completion_tokens, and may show it only in the total.
    if prompt and total and total - prompt > (output or 0):
        thinking = (thinking or None) if output else thinking
        output = total - prompt
    if thinking and thinking > (output or 0):
        output = (output or 0) + thinking
    return Bill(prompt or None, output, thinking, total, surcharge, _stated(usage))


def _stated(usage: dict[str, Any]) -> float | None:
    if (ticks := _amount(usage.get("cost_in_usd_ticks"))) is not None:  # xAI
        return ticks / _XAI_TICKS_PER_DOLLAR
    cost = usage.get("cost", usage.get("estimated_cost"))  # OpenRouter, DeepInfra
    if isinstance(cost, dict):  # Perplexity
        cost = cost.get("total_cost")
    dollars = _amount(cost)
    if usage.get("is_byok") is True:  # OpenRouter's own fee; the host bills the user's key as well
        upstream = _amount(_table(usage, "cost_details").get("upstream_inference_cost"))
        return None if upstream is None else (dollars or 0) + upstream
    return dollars


def _table(parent: dict[str, Any], name: str) -> dict[str, Any]:
    table = parent.get(name)
    return table if isinstance(table, dict) else {}


def _count(table: dict[str, Any], *names: str) -> int | None:
    for name in names:
        value = table.get(name)
        if type(value) is int and 0 <= value < 2**31:
            return value
    return None


def _amount(value: Any) -> float | None:
    return float(value) if type(value) in (int, float) and 0 <= value < 2**63 else None
