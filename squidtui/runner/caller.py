"""Getting a reply out of a provider: within its limits and the cap, and through its failures."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from squidtui.grid.schema import RunSettings
from squidtui.players.base import Delta
from squidtui.players.providers.cautions import caution_about, cautions
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.model import Model
from squidtui.runner.budget import Budget, Hold, soft_cap_warning
from squidtui.runner.outage import Outage, backoff
from squidtui.runner.retries import OF_CROWDING, OF_ONE_REQUEST, ModelHealth, Tries
from squidtui.runner.stop import Stop
from squidtui.runner.throttle import ConcurrencyLimit, RateLimit
from squidtui.runner.time_limit import ServerClock
from squidtui_db.accounts import Account
from squidtui_db.journal import Entry, Journal
from squidtui_engine.prompts import Prompt, Question
from squidtui_engine.reply import PROMPT_BLOCKED, Reply
from squidtui_engine.session import Session

CUT_OFF_BY_CAP = "cut_off_by_cap"
"""The fault under which such a reply is kept."""
_FAILURES_BEFORE_WAITING_ITS_TURN = 3
_CHARACTERS_A_TOKEN = 3
_TOKENS_A_PAST_TURN = 40


class SetAsideError(Exception):
    """The call keeps failing, so its job should make way for others and be tried again after them."""


class ReplyView(Protocol):
    """Somewhere to show a reply while it arrives."""

    def add(self, delta: Delta) -> None: ...

    def fail(self, error: ProviderError) -> None:
        """Drop what has arrived. Another try may follow."""


@dataclass(frozen=True)
class Shared:
    """What the models of a run have in common."""

    settings: RunSettings
    journal: Journal
    account: Account
    budget: Budget
    warn: Callable[[str], None]


class Caller:
    """A model as a player in a run."""

    parallel = True

    def __init__(self, model: Model, shared: Shared, stop: Stop, clock: ServerClock) -> None:
        settings = shared.settings
        self.model = model
        self.failures = 0
        self.spent_usd = 0.0
        """On this run's replies."""
        self.outage = Outage(stop)
        self.jobs_waiting: Callable[[], bool] = lambda: False
        self._shared, self._stop, self._clock = shared, stop, clock
        self._in_flight = ConcurrencyLimit(settings.concurrency)
        self._requests = RateLimit(model.spec.requests_per_minute or settings.requests_per_minute, stop)
        self._tokens = RateLimit(model.spec.tokens_per_minute or settings.tokens_per_minute, stop)
        self._health = ModelHealth(settings.retry_seconds, model.spec.params)
        self._output_tokens = 0
        self._checked, self._checking = False, asyncio.Lock()

    async def answer(self, session: Session, question: Question, view: ReplyView | None = None) -> Reply:
        growth = _TOKENS_A_PAST_TURN * (session.setup.agenda.last_turn - session.situation.turn)
        return await self.ask(question.prompt, session.setup.key, view, growth)

    async def ask(self, prompt: Prompt, job: str, view: ReplyView | None = None, growth: int = 0) -> Reply:
        """`job` names what the call is for, and `growth` is how many more tokens its later prompts have.

        Raises ProviderError if this call must be given up, SetAsideError if it should wait for other jobs,
        and StoppedError if the model is stopped.
        """
        if not self._checked:
            await self._warn_before_the_first_call(_rough_tokens(prompt) + growth)
        tries = Tries(self._health)
        while True:
            async with self._in_flight.place():
                async with self.outage.turn(tries.faulty) as probing:
                    try:
                        if reply := await self._try(prompt, job, view, probing):
                            return reply
                        continue
                    except ProviderError as caught:
                        error = caught
                if view:
                    view.fail(error)
                self._stop.check()
                if tries.are_over_after(error.fault):
                    raise error
                if (probing or tries.faulty >= _FAILURES_BEFORE_WAITING_ITS_TURN) and self.jobs_waiting():
                    raise SetAsideError
                if not probing or error.fault in OF_CROWDING:
                    # The place stays taken, so that no other call goes out in this one's stead.
                    await self._stop.sleep((error.retry_after or 0) + backoff(tries.total))

    async def _warn_before_the_first_call(self, prompt_tokens: int) -> None:
        async with self._checking:
            if not self._checked:
                for caution in await cautions(self.model, prompt_tokens):
                    self._shared.warn(caution)
                self._warn_of_a_soft_cap()
                self._checked = True

    def _warn_of_a_soft_cap(self) -> None:
        settings = self._shared.settings
        if warning := soft_cap_warning(self.model, settings.max_cost_usd, settings.concurrency):
            self._shared.warn(warning)

    async def _try(self, prompt: Prompt, job: str, view: ReplyView | None, probing: bool) -> Reply | None:
        """Send the call once. Gives None if an outage began while it waited to be sent."""
        budget = self._shared.budget
        expected = _rough_tokens(prompt) + self._output_tokens / max(self._health.replies, 1)
        await self._tokens.take(expected)
        await self._requests.take(1)
        self._stop.check()
        hold = await budget.hold(self.model, prompt, self._stop)
        if self.outage.ongoing and not probing:
            budget.settle(hold, 0)
            return None
        try:
            reply = await self.model.ask(
                prompt, hold.max_tokens, view.add if view else None, self._clock.limit()
            )
        except ProviderError as error:
            return await self._failed(error, hold, job, probing)
        except BaseException:
            budget.settle(hold, hold.dollars)
            raise
        output = reply.usage.output_tokens or 0
        budget.note_reply(self.model, output)
        budget.settle(hold, reply.cost)
        self.spent_usd += reply.cost or 0
        if hold.max_tokens and reply.finish_reason == "length":
            # The cap cut this reply off, not the player, so it is kept apart from the data.
            stopped = budget.exhausted(self._stop)
            await self.log_failure(CUT_OFF_BY_CAP, f"{reply.thinking}\n{reply.answer}", cost=reply.cost)
            raise stopped
        if reply.usage.input_tokens:
            self._tokens.correct(reply.usage.input_tokens + output - expected)
        self._output_tokens += output
        self._note_reply()
        if caution := caution_about(self.model, prompt, reply):
            self._shared.warn(caution)
        if self.model.thinks_beyond_limit:
            self._warn_of_a_soft_cap()
        return reply

    def _note_reply(self) -> None:
        self._health.note_reply()
        self.outage.note_reply()
        self._in_flight.widen()

    async def _failed(self, error: ProviderError, hold: Hold, job: str, probing: bool) -> Reply:
        """Pay for a failure, log it and raise it. A refused prompt is instead an answer of its own kind."""
        fault, budget = error.fault, self._shared.budget
        held = hold.dollars if error.cost is None and error.may_be_billed else None
        budget.settle(hold, held or error.cost)
        if fault is Fault.BLOCKED:
            self._note_reply()
            await self.log_failure(fault, error.detail, cost=error.cost, held=held)
            return Reply(None, finish_reason=PROMPT_BLOCKED)
        self.failures += 1
        if fault in OF_CROWDING:
            self._in_flight.narrow()
        elif fault not in OF_ONE_REQUEST:
            self.outage.note_failure(probing, error.retry_after)
        if hold.max_tokens and fault is Fault.TOO_LONG:
            budget.exhausted(self._stop)  # the limit that was too long is the cap's
        if self._health.is_hopeless_after(error):
            asked = f", and it asks for a wait of {error.retry_after:.0f} s" if error.retry_after else ""
            self._stop.set(f"{error}{asked}")
        blamed = None if fault in OF_CROWDING or fault.stops_model else job
        await self.log_failure(fault, error.detail, blamed, error.cost, held)
        raise error

    async def log_failure(
        self,
        fault: str,
        message: str,
        job: str | None = None,
        cost: float | None = None,
        held: float | None = None,
    ) -> None:
        row = self._shared.account.failure_row(
            self.model.spec.title, str(fault), self.model.keys.hide(message), job, cost, held
        )
        await self._shared.journal.write(Entry(row))


def _rough_tokens(prompt: Prompt) -> int:
    return (len(prompt.system) + len(prompt.user)) // _CHARACTERS_A_TOKEN
