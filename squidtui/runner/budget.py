"""The cost cap. Before a call is sent, the most that it can cost is set aside in the database."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from squidtui.players.providers.model import Model
from squidtui.players.spec import A_PRICE
from squidtui.runner.reply_limits import LONGEST_TOKENS, Limit
from squidtui.runner.stop import Stop, StoppedError
from squidtui_db.accounts import Account
from squidtui_db.backends import NoDatabaseError
from squidtui_db.journal import Journal
from squidtui_db.queries import slowest_call
from squidtui_db.store import Store
from squidtui_engine.errors import InputError, Problem
from squidtui_engine.prompts import Prompt
from squidtui_engine.text import dollars

_TEMPLATE_TOKENS = 200
_POLL_SECONDS = 0.25


class CapReachedError(StoppedError):
    """The cap has no room for the call."""


@dataclass(frozen=True)
class Hold:
    dollars: float = 0.0
    max_tokens: int | None = None
    """The limit to send, if it is ours and not the user's."""


def require_price(model: Model, cap: float | None) -> None:
    if cap is not None and model.price is None:
        fix = "Add {price}, in US dollars for a million tokens (0 if it is free)."
        raise InputError(Problem(f"A cap needs a price for {model.spec.title}.", fix, A_PRICE))


def stored_cap(database: str, account: Account) -> dict[str, object]:
    """Find the cap of an account's latest run, as a key of `[run]`. It holds until an option changes it."""
    with suppress(NoDatabaseError), Store.open(database, warn=False) as store:
        if stored := account.row(store):
            return {"max_cost_usd": stored.grid.get("run", {}).get("max_cost_usd")}
    return {}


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
        self._settled = asyncio.Event()
        self._queue = asyncio.Lock()

    async def hold(self, model: Model, prompt: Prompt, limit: Limit | None, stop: Stop) -> Hold:
        """Set a call's worst case aside, waiting for calls in flight to return what they did not use."""
        price = model.price
        if self._cap is None or price is None or not price.of(1, 1):
            return Hold()
        # No token is shorter than a byte.
        input_tokens = len(f"{prompt.system}{prompt.user}{prompt.schema or ''}".encode()) + _TEMPLATE_TOKENS
        async with self._queue:
            tokens, last_room, since = limit.tokens if limit else None, None, 0.0
            while True:
                stop.check()
                self._settled.clear()
                fixed = price.of(input_tokens, _tokens_beyond_limit(model))
                hold = Hold(fixed + price.of(0, tokens or model.max_tokens or 0), tokens)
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
                elif limit and (affordable := int((room - fixed) / price.of(0, 1)) - 1) >= limit.fewest:
                    tokens = min(affordable, limit.short)
                else:
                    least = fixed + price.of(0, limit.fewest) if limit else hold.dollars
                    cause = (
                        f"the next call could cost {dollars(least)}, and so pass the cap of ${self._cap:g};"
                    )
                    raise stop.set(Problem(cause, "raise {max_cost_usd} to go on"), CapReachedError)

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
            self._open_dollars -= hold.dollars
            self._settled.set()


def _tokens_beyond_limit(model: Model) -> int:
    """Where thinking is billed on top of the limit, only the model's own most bounds it."""
    if not model.thinks_beyond_limit:
        return 0
    return model.listing.most_output_tokens or (model.context.tokens if model.context else LONGEST_TOKENS)
