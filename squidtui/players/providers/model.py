"""A language model, on either route."""

import asyncio
import re
import time
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from urllib.parse import urlsplit

from squidtui.players.base import OnDelta
from squidtui.players.providers import logprobs, oddities
from squidtui.players.providers.faults import MOST_REPLY_CHARACTERS, NO_FLEX_CAPACITY, Fault, ProviderError
from squidtui.players.providers.forfeit_chance import choices_with_forfeit
from squidtui.players.providers.keys import Keys
from squidtui.players.providers.prices import Prices
from squidtui.players.providers.sampling import Sampling
from squidtui.players.providers.usage import Bill
from squidtui.players.providers.wire import COMPLETION_DEFAULTS, OLLAMA_DEFAULT, Context, Json, Route, Server
from squidtui.players.spec import DIRECT, FLEX, Endpoint, ModelSpec
from squidtui.players.tokens import count_tokens, with_estimates
from squidtui_engine.errors import InputError, Problem
from squidtui_engine.prompts import Prompt
from squidtui_engine.reply import Reply
from squidtui_engine.text import plain, storable

_LONGEST_DETAIL = 300
_LIMIT_SLACK = 16  # servers differ by a few tokens in what they count against a limit
_WANT_V1 = ("direct", "openai", "hosted_vllm")
_OF_CAPACITY = (Fault.RATE_LIMIT, Fault.SERVER)
_NO_CAPACITY = re.compile(r"HTTP 503|unavailable|capacity|resource.exhausted", re.I)
_MEANT_AS_SYSTEM_PROMPT = ("system", "system_prompt", "system_message", "system_instruction")
_NAMES_LOGPROBS = re.compile(r"log.?prob", re.I)


class Model:
    def __init__(self, spec: ModelSpec, timeout: float) -> None:
        """Check the name and the parameters, with no call. Importing litellm takes seconds."""
        if spec.constrained and oddities.refuses_schema(spec):
            cause = f"The provider of {spec.title} takes no JSON schema, so it cannot constrain an answer."
            raise InputError(Problem(cause, "Leave out {constrained} and {logprobs}."))
        self.spec = spec
        self._timeout = timeout
        self.keys = Keys(spec)
        self._route = _route(spec, self.keys)
        self._params: Json = (
            COMPLETION_DEFAULTS if spec.endpoint is Endpoint.COMPLETIONS else {}
        ) | spec.params
        self._alternatives = 0
        """How many tokens a decision asks to have listed. It is 0 without logprobs, or once refused."""
        if spec.logprobs:
            self._alternatives = self._params.pop("top_logprobs", logprobs.MOST_ALTERNATIVES)
        self._gave_logprobs = False
        self.listing = self._route.listing
        self.sampling = Sampling(spec, self.listing)
        self.prices = Prices(spec, self.listing)
        self.price = self.prices.highest
        self.max_tokens: int | None = spec.model_copy(update={"params": self._params}).max_tokens
        """The limit that every request carries, if any."""
        self.thinks_beyond_limit = oddities.thinks_beyond_limit(spec)
        """Whether thinking is billed on top of max_tokens. A reply that shows this also sets it."""
        self.dropped_params = _dropped(spec, self._route.dropped_params)
        """What to say if it has params that the model would never get."""
        self.server = Server()
        """What its own server says of itself, once `ask_server` has asked."""
        self._limit_name = _limit_name(spec, self._params)

    @property
    def missing_key(self) -> str | None:
        """What to tell the user if the key is not set."""
        return self.keys.missing and (
            f"{self.spec.title} needs a key. Set {self.keys.missing} in the environment or in .env."
        )

    @property
    def context(self) -> Context | None:
        return self.server.context or self.listing.context

    async def ask_server(self) -> None:
        """Learn the server's context and its models. That is no call, and costs nothing."""
        spec, ollama = self.spec, self.listing.provider == "ollama_chat"
        if spec.api_base:
            from squidtui.players.providers.server import ask_server  # aiohttp is slow to import

            self.server = await ask_server(spec.api_base, self.listing.model, self.keys.headers)
        if ollama and type(spec.params.get("num_ctx")) is int:
            self.server = self.server._replace(
                context=Context(spec.params["num_ctx"], "Raise num_ctx in params")
            )
        elif ollama and not self.server.context:
            self.server = self.server._replace(context=OLLAMA_DEFAULT)

    async def ask(
        self,
        prompt: Prompt,
        max_tokens: int | None = None,
        on_delta: OnDelta | None = None,
        time_limit: AbstractAsyncContextManager[object] | None = None,
    ) -> Reply:
        """Make one request. Raises ProviderError. No key is in the reply or the error."""
        started = time.monotonic()
        try:
            async with time_limit or asyncio.timeout(self._timeout):
                if self._alternatives and choices_with_forfeit(prompt):
                    reply, bill = await self._send_for_logprobs(prompt, max_tokens, on_delta)
                else:
                    reply, bill = await self._send(prompt, self._params, max_tokens, on_delta)
        except TimeoutError:
            raise ProviderError(Fault.TIMEOUT, f"no reply in {self._timeout:g} s") from None
        except ProviderError as error:
            raise self._presentable(error) from None
        too_long = max(len(reply.text or ""), len(reply.reasoning or "")) > MOST_REPLY_CHARACTERS
        reply = replace(
            reply,
            text=self._words(reply.text),
            reasoning=self._words(reply.reasoning),
            served_model=self._label(reply.served_model),
            host=self._label(reply.host),
            finish_reason=Fault.OVERSIZE if too_long else self._label(reply.finish_reason),
            latency=round(time.monotonic() - started, 4),
        )
        if (limit := max_tokens or self.max_tokens) and (bill.output_tokens or 0) > limit + _LIMIT_SLACK:
            self.thinks_beyond_limit = True
        return self._priced(prompt, reply, bill)

    async def _send_for_logprobs(
        self, prompt: Prompt, max_tokens: int | None, on_delta: OnDelta | None
    ) -> tuple[Reply, Bill]:
        """If the server refuses, which costs nothing, ask again for fewer, and then without them."""
        count = self._alternatives
        params = logprobs.asking(self._params, count, self.spec, self.listing)
        try:
            reply, bill = await self._send(prompt, params, max_tokens, on_delta)
        except ProviderError as error:
            named = bool(_NAMES_LOGPROBS.search(error.detail))
            if error.may_be_billed or not (named or error.fault is Fault.REJECTED):
                raise
        else:
            self._gave_logprobs |= reply.legal_mass is not None
            return reply, bill
        if named and count > logprobs.MOST_ALTERNATIVES and not self._gave_logprobs:
            self._alternatives = min(self._alternatives, logprobs.MOST_ALTERNATIVES)
            return await self._send_for_logprobs(prompt, max_tokens, on_delta)
        answered = await self._send(prompt, self._params, max_tokens, on_delta)
        if not self._gave_logprobs:  # one refusal by a server that has given them says nothing of the next
            self._alternatives = 0
        return answered

    async def _send(
        self, prompt: Prompt, params: Json, max_tokens: int | None, on_delta: OnDelta | None
    ) -> tuple[Reply, Bill]:
        """Only a refusal shows which of our own params a server does not take. It costs nothing."""
        name, sampled = self._limit_name, self.sampling.names
        limit = {name: max_tokens} if max_tokens else {}
        try:
            return await self._route.send(prompt, self.sampling.added_to(params) | limit, on_delta)
        except ProviderError as error:
            if error.fault is not Fault.REJECTED or error.may_be_billed:
                raise
            if refused := [each for each in sampled if each in error.detail]:
                self.sampling.names = [each for each in self.sampling.names if each not in refused]
            elif "max_tokens" in limit.keys() - self._params and "max_completion_tokens" in error.detail:
                self._limit_name = "max_completion_tokens"
            else:
                raise
        return await self._send(prompt, params, max_tokens, on_delta)

    def _priced(self, prompt: Prompt, reply: Reply, bill: Bill) -> Reply:
        price = self.prices.of_tier(bill.tier) if bill.tier else self.price
        try:
            usage = with_estimates(reply)
            input_tokens = usage.input_tokens or 0
            if self.price and not input_tokens:
                input_tokens = count_tokens(prompt.system) + count_tokens(prompt.user)
            output_tokens = usage.output_tokens or 0
        except OSError:
            # No file is left to open the vocabulary with. The reply is paid for, so it is kept without
            # estimates, and priced as if each character were a token.
            usage = reply.usage
            input_tokens = usage.input_tokens or len(prompt.system) + len(prompt.user)
            output_tokens = usage.output_tokens or len(reply.thinking) + len(reply.answer)
        return replace(reply, usage=usage, cost=bill.cost(price, input_tokens, output_tokens))

    def _presentable(self, error: ProviderError) -> ProviderError:
        """Price a failure, and make its detail one short line with no key."""
        detail = " ".join(plain(storable(self.keys.hide(error.detail))[: _LONGEST_DETAIL * 4]).split())
        if error.fault is Fault.BAD_KEY and self.keys.why_none_is_sent:
            detail = f"{self.keys.why_none_is_sent}: {detail}"
        base, fault = self.spec.api_base, error.fault
        if (
            fault is Fault.NOT_FOUND
            and base
            and not urlsplit(base).path
            and self.listing.provider in _WANT_V1
        ):
            detail = f"most servers want api_base to be {base}/v1: {detail}"
        if self.spec.service_tier == FLEX and fault in _OF_CAPACITY and _NO_CAPACITY.search(detail):
            fault, detail = Fault.RATE_LIMIT, f"{NO_FLEX_CAPACITY}: {detail}"
        safe = ProviderError(fault, detail[:_LONGEST_DETAIL], error.retry_after)
        reported = error.bill.cost_of_failure(self.price)
        safe.cost = error.cost if reported is None else reported
        safe.may_be_billed = error.may_be_billed
        return safe

    def _words(self, text: str | None) -> str | None:
        return text and storable(self.keys.hide_in_reply(text)[:MOST_REPLY_CHARACTERS])

    def _label(self, text: str | None) -> str | None:
        return text and storable(self.keys.hide(text)[:_LONGEST_DETAIL])

    async def close(self) -> None:
        await self._route.close()


def _dropped(spec: ModelSpec, by_litellm: Sequence[str]) -> Problem | None:
    if meant := [name for name in spec.sent_params if name.lower() in _MEANT_AS_SYSTEM_PROMPT]:
        cause = f"{spec.title}: the parameter {meant[0]} does not set a system prompt."
        return Problem(cause, "Put the text in a file, and name it with {system_prompt}.")
    if by_litellm:
        cause = (
            f"{spec.title}: litellm would drop {', '.join(by_litellm)}, so the provider would never get it."
        )
        return Problem(cause, "Correct or remove it in params.")
    return None


def _limit_name(spec: ModelSpec, params: Json) -> str:
    """Choose the name under which a limit is sent. OpenAI's reasoning models reject max_tokens."""
    for name in ("max_completion_tokens", "max_tokens"):
        if name in params:
            return name
    return "max_completion_tokens" if oddities.wants_max_completion_tokens(spec) else "max_tokens"


def _route(spec: ModelSpec, keys: Keys) -> Route:
    if spec.name.startswith(DIRECT):
        from squidtui.players.providers.direct import DirectRoute

        return DirectRoute(spec, keys)
    from squidtui.players.providers.litellm_route import LitellmRoute

    return LitellmRoute(spec, keys)
