"""The cost cap. Before a call is sent, the most that it can cost is set aside in the database."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass

from squidtui.players.providers.model import Model
from squidtui.players.spec import Price
from squidtui.runner.stop import Stop, StoppedError
from squidtui_db.accounts import Account
from squidtui_db.journal import Journal
from squidtui_db.queries import slowest_call
from squidtui_engine.errors import InputError
from squidtui_engine.prompts import Prompt

ASSUMED_OUTPUT_LIMIT = 32_768
"""For a model with no max_tokens whose own limit nobody lists."""
_VERY_LONG_REPLY = 262_144
_TEMPLATE_TOKENS = 200
_FEWEST_OUTPUT_TOKENS = 256
_LAST_STRETCH_TOKENS = 4096
_POLL_SECONDS = 0.25


class CapReachedError(StoppedError):
    """The cap has no room for the call."""


@dataclass(frozen=True)
class Hold:
    dollars: float = 0.0
    max_tokens: int | None = None
    """A limit to send, when the cap cannot cover the model's longest reply."""


def require_price(model: Model, cap: float | None) -> None:
    if cap is not None and model.price is None:
        raise InputError(
            f"max_cost_usd needs a price for {model.spec.title}. Add price = {{ input = 0.1, output = 0.4 }} "
            "to its entry, in US dollars for a million tokens (0 if it is free)."
        )


def _is_limited(model: Model) -> bool:
    return bool(model.most_output_tokens) and not model.thinks_beyond_limit


def soft_cap_warning(model: Model, cap: float | None, concurrency: int) -> str | None:
    """Say how far the cap can be passed, if nothing limits what a call to this model costs."""
    if not cap or not model.price or not model.price.output or _is_limited(model):
        return None
    assumed = model.most_output_tokens or ASSUMED_OUTPUT_LIMIT
    longest = max(model.context.tokens if model.context else _VERY_LONG_REPLY, 2 * assumed)
    calls = min(concurrency, max(int(cap / 2 / model.price.of(0, assumed)), 1))
    why, fix = (
        ("its thinking is billed beyond max_tokens", "Lower concurrency to narrow that.")
        if model.thinks_beyond_limit
        else ("no limit on its replies is known", "Set max_tokens in its params to make the cap hard.")
    )
    return (
        f"The cost cap of ${cap:g} can be passed by {model.spec.title}, since {why}. It allows {assumed:,} "
        f"tokens a reply. If each call in flight (at most {calls}) wrote {longest:,}, it would be passed by "
        f"up to ${calls * model.price.of(0, longest - assumed):,.2f}. {fix}"
    )


class Budget:
    def __init__(
        self, journal: Journal, account: Account, cap: float | None, peer_timeout: float | None
    ) -> None:
        """Where other processes share the cap, `peer_timeout` is the most seconds that a call can last."""
        self._journal = journal
        self._account = account
        self._cap = cap
        self._peer_timeout = peer_timeout
        self._open_holds, self._open_dollars = 0, 0.0
        self._longest_reply: Counter[Model] = Counter()
        self._settled = asyncio.Event()
        self._queue = asyncio.Lock()

    def exhausted(self, stop: Stop) -> StoppedError:
        return stop.set(
            f"the next call could pass max_cost_usd = {self._cap:g}; raise it to go on", CapReachedError
        )

    async def hold(self, model: Model, prompt: Prompt, stop: Stop) -> Hold:
        """Set a call's worst case aside, waiting for calls in flight to return what they did not use."""
        price = model.price
        if self._cap is None or price is None or not price.of(1, 1):
            return Hold()
        # No token is shorter than a byte.
        input_tokens = len(f"{prompt.system}{prompt.user}{prompt.schema or ''}".encode()) + _TEMPLATE_TOKENS
        async with self._queue:
            smaller, last_room, since = None, None, 0.0
            while True:
                stop.check()
                self._settled.clear()
                if self._open_holds and not _is_limited(model) and model not in self._longest_reply:
                    await self._settled.wait()  # its first reply shows how much to allow for
                    continue
                hold = smaller or Hold(price.of(input_tokens, self._worst_reply(model)))
                # An outage keeps all that is in flight, so as much again stays free to go on with.
                spare = self._open_dollars + hold.dollars if self._open_holds else 0
                granted, room = await self._journal.reserve(self._account, hold.dollars, self._cap - spare)
                if granted:
                    self._open_holds += 1
                    self._open_dollars += hold.dollars
                    return hold
                if room != last_room:
                    last_room, since = room, time.monotonic()
                if self._open_holds or self._settled.is_set():
                    await self._settled.wait()
                elif hold.dollars <= self._cap and time.monotonic() - since < await self._wait_for_peers():
                    await stop.sleep(_POLL_SECONDS)
                elif model.max_tokens or not (
                    smaller := _affordable(price, input_tokens, self._longest_reply[model], room)
                ):
                    raise self.exhausted(stop)

    def _worst_reply(self, model: Model) -> int:
        limit = model.most_output_tokens or ASSUMED_OUTPUT_LIMIT
        return limit if _is_limited(model) else max(limit, 2 * self._longest_reply[model])

    async def _wait_for_peers(self) -> float:
        """Say how long to wait for other processes to give back what their calls did not use."""
        if self._peer_timeout is None:
            return 0
        slowest = await self._journal.call(lambda: slowest_call(self._journal.store, self._account.name))
        return self._peer_timeout if slowest is None else min(1 + 2 * slowest, self._peer_timeout)

    def note_reply(self, model: Model, output_tokens: int) -> None:
        self._longest_reply[model] = max(self._longest_reply[model], output_tokens)

    def settle(self, hold: Hold, cost: float | None) -> None:
        """Swap what was set aside for what was spent."""
        if change := (cost or 0) - hold.dollars:
            self._journal.charge(self._account, change)
        if hold.dollars:
            self._open_holds -= 1
            self._open_dollars -= hold.dollars
            self._settled.set()


def _affordable(price: Price, input_tokens: int, longest_reply: int, room: float) -> Hold | None:
    """Use the last of the cap, with a limit that is still well above any reply seen so far."""
    if not price.output:
        return None
    tokens = int((room - price.of(input_tokens, 0)) / price.of(0, 1)) - 1
    tokens = min(tokens, max(_LAST_STRETCH_TOKENS, 4 * longest_reply))
    if tokens < max(_FEWEST_OUTPUT_TOKENS, 2 * longest_reply):
        return None
    return Hold(price.of(input_tokens, tokens), tokens)
