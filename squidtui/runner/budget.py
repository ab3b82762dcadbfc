"""The cost cap. Before a call is sent, the most that it can cost is set aside in the database."""

import asyncio
import time
from dataclasses import dataclass

from squidtui.players.providers.model import Model
from squidtui.players.spec import Price
from squidtui.runner.stop import Stop
from squidtui_db.accounts import Account
from squidtui_db.journal import Journal
from squidtui_db.queries import slowest_call
from squidtui_engine.errors import InputError
from squidtui_engine.prompts import Prompt

ASSUMED_OUTPUT_LIMIT = 32_768
"""For a model with no max_tokens whose own limit nobody lists."""
_TEMPLATE_TOKENS = 200
_FEWEST_OUTPUT_TOKENS = 256
_LAST_STRETCH_TOKENS = 4096
_POLL_SECONDS = 0.25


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


class Budget:
    def __init__(
        self, journal: Journal, account: Account, cap: float | None, peer_timeout: float | None
    ) -> None:
        """Where other processes share the cap, `peer_timeout` is the most seconds that a call can last."""
        self._journal = journal
        self._account = account
        self._cap = cap
        self._peer_timeout = peer_timeout
        self._open_holds = 0
        self._settled = asyncio.Event()
        self._queue = asyncio.Lock()

    @property
    def reason(self) -> str:
        return f"the next call could pass max_cost_usd = {self._cap:g}; raise it to go on"

    def is_cause_of(self, error: Exception) -> bool:
        return self._cap is not None and str(error) == self.reason

    async def hold(self, model: Model, prompt: Prompt, longest_reply: int, stop: Stop) -> Hold:
        """Set a call's worst case aside, waiting for calls in flight to return what they did not use."""
        price = model.price
        if self._cap is None or price is None or not price.of(1, 1):
            return Hold()
        # No token is shorter than a byte.
        input_tokens = len(f"{prompt.system}{prompt.user}{prompt.schema or ''}".encode()) + _TEMPLATE_TOKENS
        output_tokens = model.most_output_tokens or max(ASSUMED_OUTPUT_LIMIT, 2 * longest_reply)
        async with self._queue:
            hold, last_room, since = Hold(price.of(input_tokens, output_tokens)), None, 0.0
            while True:
                stop.check()
                self._settled.clear()
                granted, room = await self._journal.reserve(self._account, hold.dollars, self._cap)
                if granted:
                    self._open_holds += 1
                    return hold
                if room != last_room:
                    last_room, since = room, time.monotonic()
                if self._open_holds or self._settled.is_set():
                    await self._settled.wait()
                elif hold.dollars <= self._cap and time.monotonic() - since < await self._wait_for_peers():
                    await stop.sleep(_POLL_SECONDS)
                elif not model.max_tokens and (
                    smaller := _affordable(price, input_tokens, longest_reply, room)
                ):
                    hold = smaller
                else:
                    raise stop.set(self.reason)

    async def _wait_for_peers(self) -> float:
        """Say how long to wait for other processes to give back what their calls did not use."""
        if self._peer_timeout is None:
            return 0
        slowest = await self._journal.call(lambda: slowest_call(self._journal.store, self._account.name))
        return self._peer_timeout if slowest is None else min(1 + 2 * slowest, self._peer_timeout)

    def settle(self, hold: Hold, cost: float | None) -> None:
        """Swap what was set aside for what was spent."""
        if change := (cost or 0) - hold.dollars:
            self._journal.charge(self._account, change)
        if hold.dollars:
            self._open_holds -= 1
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
