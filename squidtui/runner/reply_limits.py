"""The limit on a reply that a cost cap needs, where the user has set none.

It is squidtui's, and not one of the model's settings. So a reply that it cuts off is asked for again.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.model import Model
from squidtui_engine.reply import Reply, Source

USUAL_TOKENS = 16_384
LONGEST_TOKENS = 262_144
"""The most that a model is taken to write, where nobody lists its own most."""
_FEWEST_TOKENS = 256
_SHORT_TOKENS = 4096
_REPLIES_TO_JUDGE = 8
_SHARE_OF_CAP = 1 / 64
_SMALLEST_RISE = 1.2
_TOO_LARGE = re.compile(r"token|too (?:large|big|high)|length|limit|num_predict", re.I)


class Limit(NamedTuple):
    tokens: int
    short: int
    """What will do when the cap has no room for `tokens`."""
    fewest: int
    """Under this, the reply would likely be cut off, so the call is not made."""


@dataclass
class Asking:
    """One call, over all of its tries."""

    job: str
    prompt_tokens: int
    rejected: int | None = None
    """The lowest limit that the provider rejected for it."""


class ReplyLimits:
    def __init__(self, model: Model, cap: float | None) -> None:
        self._model = model
        price = model.price.of(0, 1) if model.price else 0
        self.apply = cap is not None and price > 0 and not model.max_tokens
        self._within_share = int((cap or 0) * _SHARE_OF_CAP / price) if price else 0
        self.replies, self.longest = 0, 0
        self.cut_off: dict[str, int] = {}
        """For each job, the highest limit that has cut off one of its replies."""
        self._rejected = 2 * LONGEST_TOKENS

    def limit_for(self, call: Asking) -> Limit | None:
        if not self.apply:
            return None
        cut, longest = self.cut_off.get(call.job, 0), max([self.longest, *self.cut_off.values()])
        tokens = min(self._usual(longest), self._most(call))
        while tokens >= self._lowest_rejected(call):
            tokens //= 2
        if cut:
            tokens = max(tokens, self._higher(call, cut) or min(cut, self._most(call)))
            tokens = min(tokens, self._lowest_rejected(call) - 1)
        return Limit(
            tokens,
            min(tokens, max(_SHORT_TOKENS, 4 * longest)),
            min(tokens, max(_FEWEST_TOKENS, 2 * longest)),
        )

    def _usual(self, longest: int) -> int:
        usual = USUAL_TOKENS
        if self.replies >= _REPLIES_TO_JUDGE:  # a small cap then still keeps many calls in flight
            usual = min(usual, max(_SHORT_TOKENS, 4 * longest, self._within_share))
        if len(self.cut_off) >= max(_REPLIES_TO_JUDGE, self.replies / 4):  # or most would be paid for twice
            usual = max(usual, 2 * longest)
        thinking = self._model.spec.params.get("thinking")
        budget = thinking.get("budget_tokens") if isinstance(thinking, dict) else None
        return max(usual, budget + _SHORT_TOKENS) if isinstance(budget, int) else usual

    def _most(self, call: Asking) -> int:
        return min(self._model.listing.most_output_tokens or LONGEST_TOKENS, self.room_in_context(call))

    def room_in_context(self, call: Asking) -> int:
        context = self._model.server.context
        if context is None or context.assumed:
            return 2 * LONGEST_TOKENS
        return max(context.tokens - call.prompt_tokens, min(_FEWEST_TOKENS, context.tokens // 4), 1)

    def _lowest_rejected(self, call: Asking) -> int:
        return min(self._rejected, call.rejected or self._rejected)

    def _higher(self, call: Asking, cut: int) -> int | None:
        tokens, rejected = min(2 * cut, self._most(call)), self._lowest_rejected(call)
        if tokens < rejected:
            return tokens if tokens > cut else None
        halfway = (cut + rejected) // 2
        return halfway if halfway >= _SMALLEST_RISE * cut else None

    def lower_after(self, call: Asking, sent: int | None, error: ProviderError) -> bool:
        """Say whether the limit was rejected as too large, so that a lower one is worth a try."""
        too_large = error.fault is Fault.TOO_LONG or (
            error.fault is Fault.REJECTED and _TOO_LARGE.search(error.detail)
        )
        if not (sent and sent >= 2 * _FEWEST_TOKENS and too_large) or error.may_be_billed or error.cost:
            return False
        call.rejected = sent
        return True

    def raise_after(self, call: Asking, sent: int | None, reply: Reply) -> bool:
        """Note a reply, and say whether the limit cut it off and a higher one is possible."""
        self._rejected = self._lowest_rejected(call)  # only a reply shows that the limit was the fault
        if sent and cut_off_at(sent, reply) and self._higher(call, sent):
            self.cut_off[call.job] = max(sent, self.cut_off.get(call.job, 0))
            return True
        self.replies += 1
        self.longest = max(self.longest, reply.usage.output_tokens or 0)
        return False


def cut_off_at(limit: int, reply: Reply) -> bool:
    """A reply that ends well short of the limit was cut off by the server's own."""
    short = reply.usage.output_source is Source.REPORTED and (reply.usage.output_tokens or 0) < 0.9 * limit
    return reply.finish_reason == "length" and not short
