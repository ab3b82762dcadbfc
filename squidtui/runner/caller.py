"""Getting a reply out of a provider: within its limits and the cap, and through its failures."""

import random
import time
from collections import Counter
from typing import Protocol

from squidtui.grid.schema import RunSettings
from squidtui.players.base import Delta
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.model import Model
from squidtui.runner.budget import Budget
from squidtui.runner.stop import Stop
from squidtui.runner.throttle import ConcurrencyLimit, RateLimit
from squidtui_db.accounts import Account
from squidtui_db.journal import Entry, Journal
from squidtui_engine.prompts import Prompt, Question
from squidtui_engine.reply import Reply
from squidtui_engine.session import Session

_FIRST_WAIT, _LONGEST_WAIT = 0.25, 30.0
_MOST_TRIES = {Fault.REJECTED: 1, Fault.TIMEOUT: 6, Fault.BROKEN: 12, Fault.SERVER: 20}
_REJECTIONS_IN_A_ROW = 10
# Until a model has answered once, failure most likely means a wrong address, so give up sooner.
_FIRST_PATIENCE = {Fault.UNREACHABLE: 1.0, Fault.BROKEN: 10.0, Fault.SERVER: 30.0}


class ReplyView(Protocol):
    """Somewhere to show a reply while it arrives."""

    def add(self, delta: Delta) -> None: ...

    def fail(self, error: ProviderError) -> None:
        """Drop what has arrived. Another try may follow."""


class Caller:
    """A model as a player in a run."""

    parallel = True

    def __init__(
        self,
        model: Model,
        settings: RunSettings,
        budget: Budget,
        stop: Stop,
        journal: Journal,
        account: Account,
    ) -> None:
        self.model = model
        self.window = ConcurrencyLimit(settings.concurrency)
        self.faults: Counter[Fault] = Counter()
        self._budget = budget
        self._stop = stop
        self._journal = journal
        self._account = account
        self._patience = settings.retry_seconds
        self._requests = RateLimit(model.spec.requests_per_minute or settings.requests_per_minute, stop)
        self._tokens = RateLimit(model.spec.tokens_per_minute or settings.tokens_per_minute, stop)
        self._replies = self._output_tokens = self._longest_reply = self._rejections = 0
        self._failing_since: float | None = None

    async def answer(self, session: Session, question: Question) -> Reply:
        return await self.ask(question.prompt)

    async def ask(self, prompt: Prompt, view: ReplyView | None = None) -> Reply:
        """Raises ProviderError if this call must be given up, and StoppedError if the model is stopped."""
        tries: Counter[Fault] = Counter()
        while True:
            async with self.window.place():
                try:
                    return await self._ask_once(prompt, view)
                except ProviderError as error:
                    tries[error.fault] += 1
                    if view:
                        view.fail(error)
                    await self._note(error)
                    if tries[error.fault] == _MOST_TRIES.get(error.fault):
                        raise
                    # The place stays taken, so that no other call goes out in this one's stead.
                    backoff = min(_FIRST_WAIT * 2 ** min(tries.total() - 1, 10), _LONGEST_WAIT)
                    await self._stop.sleep((error.retry_after or 0) + backoff * random.uniform(0.5, 1))

    async def _ask_once(self, prompt: Prompt, view: ReplyView | None) -> Reply:
        expected = (len(prompt.system) + len(prompt.user)) / 3 + self._output_tokens / max(self._replies, 1)
        await self._tokens.take(expected)
        await self._requests.take(1)
        self._stop.check()
        hold = await self._budget.hold(self.model, prompt, self._longest_reply, self._stop)
        cost: float | None = hold.dollars  # unless we learn better
        try:
            reply = await self.model.ask(prompt, hold.max_tokens, view.add if view else None)
            cost = reply.cost
        except ProviderError as error:
            cost = hold.dollars if error.fault.may_be_billed else 0
            if hold.max_tokens and error.fault is Fault.REJECTED:
                raise self._stop.set(self._budget.reason) from None
            raise
        finally:
            self._budget.settle(hold, cost)
        if hold.max_tokens and reply.finish_reason == "length":
            # The cap cut this reply off, not the player, so it is kept apart from the data.
            self._stop.set(self._budget.reason)
            raise ProviderError(Fault.REJECTED, f"cut off by the cost cap: {reply.thinking}\n{reply.answer}")
        output = reply.usage.output_tokens or 0
        if reply.usage.input_tokens:
            self._tokens.correct(reply.usage.input_tokens + output - expected)
        self._replies += 1
        self._output_tokens += output
        self._longest_reply = max(self._longest_reply, output)
        self._failing_since, self._rejections = None, 0
        self.window.widen()
        return reply

    async def _note(self, error: ProviderError) -> None:
        """Log a failure, and stop the model if it cannot be got past."""
        fault = error.fault
        self.faults[fault] += 1
        self._rejections += fault is Fault.REJECTED
        if fault is Fault.RATE_LIMIT:
            self.window.narrow()
        self._failing_since = self._failing_since or time.monotonic()
        patience = min(self._patience, self._patience if self._replies else _FIRST_PATIENCE.get(fault, 1e9))
        outage = time.monotonic() - self._failing_since + (error.retry_after or 0)
        if fault.stops_model or self._rejections >= _REJECTIONS_IN_A_ROW or outage > patience:
            asked = f", and it asks for a wait of {error.retry_after:.0f} s" if error.retry_after else ""
            self._stop.set(f"{error}{asked}")
        await self.log_failure(fault, error.detail)
        self._stop.check()

    async def log_failure(self, fault: str, message: str) -> None:
        await self._journal.write(
            Entry(self._account.failure_row(self.model.spec.title, str(fault), message))
        )
