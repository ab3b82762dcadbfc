"""A language model, on either route."""

import asyncio
import time
from dataclasses import replace

from squidtui.players.base import OnDelta
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.keys import Keys
from squidtui.players.providers.wire import COMPLETION_DEFAULTS, Json, Route
from squidtui.players.spec import DIRECT, Endpoint, ModelSpec
from squidtui.players.tokens import count_tokens, with_estimates
from squidtui_engine.prompts import Prompt
from squidtui_engine.reply import Reply
from squidtui_engine.text import plain, storable

MOST_REPLY_CHARACTERS = 2_000_000
_LONGEST_DETAIL = 300


class Model:
    def __init__(self, spec: ModelSpec, timeout: float) -> None:
        """Check the name and the parameters, with no call. Importing litellm takes seconds."""
        self.spec = spec
        self._timeout = timeout
        self._keys = Keys(spec)
        self._route = _route(spec, self._keys)
        self._params: Json = (
            COMPLETION_DEFAULTS if spec.endpoint is Endpoint.COMPLETIONS else {}
        ) | spec.params
        self.price = spec.price or self._route.price
        self.max_tokens: int | None = spec.max_tokens or self._params.get("max_tokens")
        """The limit that every request carries, if any."""
        self.most_output_tokens = self.max_tokens or self._route.most_output_tokens

    @property
    def missing_key(self) -> str | None:
        """What to tell the user if the key is not set."""
        return self._keys.missing and (
            f"{self.spec.title} needs a key. Set {self._keys.missing} in the environment or in .env."
        )

    async def ask(
        self, prompt: Prompt, max_tokens: int | None = None, on_delta: OnDelta | None = None
    ) -> Reply:
        """Make one request. Raises ProviderError. No key is in the reply or the error."""
        params = self._params | ({"max_tokens": max_tokens} if max_tokens else {})
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._timeout):
                reply = await self._route.send(prompt, params, on_delta)
        except TimeoutError:
            raise ProviderError(Fault.TIMEOUT, f"no reply in {self._timeout:g} s") from None
        except ProviderError as error:
            detail = " ".join(plain(storable(self._keys.hide(error.detail))[: _LONGEST_DETAIL * 4]).split())
            raise ProviderError(error.fault, detail[:_LONGEST_DETAIL], error.retry_after) from None
        too_long = max(len(reply.text or ""), len(reply.reasoning or "")) > MOST_REPLY_CHARACTERS
        reply = replace(
            reply,
            text=self._clean(reply.text),
            reasoning=self._clean(reply.reasoning),
            served_model=self._clean(reply.served_model),
            finish_reason="length" if too_long else self._clean(reply.finish_reason),
            latency=round(time.monotonic() - started, 4),
        )
        usage = with_estimates(reply)
        cost = None
        if self.price:
            input_tokens = usage.input_tokens or count_tokens(prompt.system) + count_tokens(prompt.user)
            cost = self.price.of(input_tokens, usage.output_tokens or 0)
        return replace(reply, usage=usage, cost=cost)

    def _clean(self, text: str | None) -> str | None:
        return text and storable(self._keys.hide(text)[:MOST_REPLY_CHARACTERS])

    async def close(self) -> None:
        await self._route.close()


def _route(spec: ModelSpec, keys: Keys) -> Route:
    if spec.name.startswith(DIRECT):
        from squidtui.players.providers.direct import DirectRoute

        return DirectRoute(spec, keys)
    from squidtui.players.providers.litellm_route import LitellmRoute

    return LitellmRoute(spec, keys)
