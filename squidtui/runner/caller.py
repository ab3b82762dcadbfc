"""Getting a reply out of a provider: within its limits and the cap, and through its failures."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from squidtui.grid.schema import RunSettings
from squidtui.players.base import Delta
from squidtui.players.providers.cautions import caution_about, cautions, overrun
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.model import Model
from squidtui.players.spec import Endpoint
from squidtui.runner.budget import Budget, Hold
from squidtui.runner.one_model import OTHER_MODEL, OneModel
from squidtui.runner.reply_limits import Asking, ReplyLimits, cut_off_at
from squidtui.runner.retries import OF_CROWDING, OF_ONE_REQUEST, ModelHealth, Outage, Tries, backoff
from squidtui.runner.stop import Stop, StoppedError
from squidtui.runner.system_message import SYSTEM_CHECK, SystemMessageCheck
from squidtui.runner.throttle import ConcurrencyLimit, RateLimit
from squidtui.runner.time_limit import ServerClock
from squidtui_db import labels, troubles
from squidtui_db.accounts import Account
from squidtui_db.journal import Entry, Journal
from squidtui_db.records import exchange_record
from squidtui_engine.prompts import Prompt, Question
from squidtui_engine.reply import PROMPT_BLOCKED, Reply
from squidtui_engine.session import Session

CUT_OFF_BY_CAP = "cut_off_by_cap"
"""The fault under which a reply is kept that the cap's limit cut off."""
_FAILURES_BEFORE_WAITING_ITS_TURN = 3
_TRIES_ASIDE = 3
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
    casual: bool = False
    """Whether it is a watched game, which has no verdict and so may be of any served model."""


class Caller:
    """A model as a player in a run."""

    parallel = True

    def __init__(self, model: Model, shared: Shared, stop: Stop, clock: ServerClock) -> None:
        settings = shared.settings.for_model(model.spec)
        self.model = model
        self.failures = 0
        self.spent_usd = 0.0
        """What this run's replies have cost."""
        self.outage = Outage(stop)
        self.jobs_waiting: Callable[[], bool] = lambda: False
        self._shared, self._stop, self._clock = shared, stop, clock
        self._in_flight = ConcurrencyLimit(settings.concurrency)
        self._requests = RateLimit(model.spec.requests_per_minute or settings.requests_per_minute, stop)
        self._tokens = RateLimit(model.spec.tokens_per_minute or settings.tokens_per_minute, stop)
        self._health = ModelHealth(settings.retry_seconds, model.spec.params)
        self._output_tokens = 0
        self._limits = ReplyLimits(model, settings.max_cost_usd)
        self._one_model = OneModel(shared.journal, shared.account, model)
        self._system_message = SystemMessageCheck(self._ask_aside)
        self._prepared, self._preparing = False, asyncio.Lock()

    async def answer(self, session: Session, question: Question, view: ReplyView | None = None) -> Reply:
        growth = _TOKENS_A_PAST_TURN * (session.setup.agenda.last_turn - session.situation.turn)
        return await self.ask(question.prompt, session.setup.key, view, growth)

    async def ask(self, prompt: Prompt, job: str, view: ReplyView | None = None, growth: int = 0) -> Reply:
        """`job` names what the call is for, and `growth` is how many more tokens its later prompts have.

        Raises ProviderError if this call must be given up, SetAsideError if it should wait for other jobs,
        and StoppedError if the model is stopped.
        """
        if not self._prepared:
            await self._prepare(_rough_tokens(prompt) + growth)
        if stored := await self._one_model.stored_reply(prompt, job):
            return stored
        tries, call = Tries(self._health), Asking(job, _rough_tokens(prompt))
        while True:
            async with self._in_flight.place():
                async with self.outage.turn(tries.faulty) as probing:
                    try:
                        if reply := await self._try(prompt, call, view, probing):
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

    async def _prepare(self, prompt_tokens: int) -> None:
        async with self._preparing:
            if not self._prepared:
                await self._shared.journal.call(self._load)
                for caution in cautions(self.model, prompt_tokens):
                    self._shared.warn(caution)
                self._prepared = True

    def _load(self) -> None:
        """Take up what earlier runs learned of the model."""
        stored, limits = (
            (self._shared.journal.store, self._shared.account, self.model.spec.title),
            self._limits,
        )
        self._one_model.load(self._shared.journal.store)
        self.model.thinks_beyond_limit |= labels.label_of(*stored).ignores_limit
        spec, earlier = self.model.spec, troubles.latest_params(*stored)
        self._system_message.is_due = earlier is None and spec.system_role and spec.endpoint is Endpoint.CHAT
        if earlier is not None:
            self.model.sampling.keep_to(earlier)
        if limits.apply:
            limits.replies, limits.longest = troubles.reply_lengths(*stored)
            limits.cut_off = troubles.longest_by_job(*stored, CUT_OFF_BY_CAP)

    async def _try(self, prompt: Prompt, call: Asking, view: ReplyView | None, probing: bool) -> Reply | None:
        """Send the call once. Gives None if it should be sent again, as with another limit."""
        budget, kept_to_limits = self._shared.budget, not self.model.thinks_beyond_limit
        expected = call.prompt_tokens + self._output_tokens / max(self._health.replies, 1)
        await self._tokens.take(expected)
        await self._requests.take(1)
        self._stop.check()
        hold = await budget.hold(self.model, prompt, self._limits.limit_for(call), self._stop)
        if self.outage.ongoing and not probing:
            budget.settle(hold, 0)
            return None
        try:
            reply = await self.model.ask(
                prompt, hold.max_tokens, view.add if view else None, self._clock.limit()
            )
        except ProviderError as error:
            if not self._limits.lower_after(call, hold.max_tokens, error):
                return await self._failed(error, hold, call.job, probing)
            budget.settle(hold, 0)
            return None
        except BaseException:
            budget.settle(hold, hold.dollars)
            raise
        too_short = self._limits.raise_after(call, hold.max_tokens, reply)
        budget.settle(hold, reply.cost)
        self.spent_usd += reply.cost or 0
        output = reply.usage.output_tokens or 0
        if reply.usage.input_tokens:
            self._tokens.correct(reply.usage.input_tokens + output - expected)
        self._output_tokens += output
        if kept_to_limits and self.model.thinks_beyond_limit:
            journal, label = self._shared.journal, (self._shared.account, self.model.spec.title)
            await journal.call(lambda: labels.save_label(journal.store, *label, ignores_limit=True))
        if too_short:
            await self._keep_apart(CUT_OFF_BY_CAP, reply, call.job, hold.max_tokens)
            if view:
                view.fail(ProviderError(Fault.BROKEN, "the cap's limit cut it off, so it is asked again"))
            return None
        await self._require_usable(prompt, call, hold, reply)
        self._note_reply()
        if caution := caution_about(self.model, prompt, reply):
            self._shared.warn(caution)
        return reply

    async def _require_usable(self, prompt: Prompt, call: Asking, hold: Hold, reply: Reply) -> None:
        """Raise an error for a reply that is paid for, but is not this player's answer to this prompt."""
        if error := await self._fault_in(prompt, call, hold, reply):
            self.failures += 1
            if self._health.is_hopeless_after(error):
                self._stop.set(error.problem)
            await self._keep_apart(error.fault, reply, call.job, cause=error.detail)
            raise error
        if not self._shared.casual and (reason := await self._one_model.why_not(reply.served_model)):
            stopped = self._stop.set(reason)
            exchange = json.dumps(exchange_record(prompt, reply, None))
            await self._keep_apart(OTHER_MODEL, reply, call.job, exchange=exchange)
            raise stopped

    async def _fault_in(self, prompt: Prompt, call: Asking, hold: Hold, reply: Reply) -> ProviderError | None:
        model, sent = self.model, hold.max_tokens
        if reply.finish_reason == Fault.OVERSIZE:
            return _paid(Fault.OVERSIZE, "its start is stored")
        try:
            if finding := await self._system_message.finding(prompt, reply):
                return _paid(Fault.SYSTEM_DROPPED, finding)
        except StoppedError:
            await self._keep_apart(SYSTEM_CHECK, reply, call.job)
            raise
        if sent and sent >= self._limits.room_in_context(call) and cut_off_at(sent, reply):
            return _paid(Fault.TOO_LONG, "the reply filled the server's context")
        if overrun(model, prompt, reply) and model.context and model.context.assumed:
            await model.ask_server()  # Ollama states the context of a model once it is loaded
        if not (said := overrun(model, prompt, reply)):
            return None
        if model.context and model.context.assumed and (reply.usage.input_tokens or 0) > model.context.tokens:
            return None  # it read more than the default, so its context is larger
        return _paid(Fault.TOO_LONG, said.removesuffix("."))

    async def _ask_aside(self, prompt: Prompt) -> Reply | None:
        """Make a call of our own, which counts against the cap and is stored, but is no data."""
        call, budget = Asking(SYSTEM_CHECK, _rough_tokens(prompt)), self._shared.budget
        for tries in range(1, _TRIES_ASIDE + 1):
            hold = await budget.hold(self.model, prompt, self._limits.limit_for(call), self._stop)
            try:
                reply = await self.model.ask(prompt, hold.max_tokens)
            except ProviderError as error:
                with suppress(ProviderError):
                    await self._failed(error, hold, call.job, probing=False)
                await self._stop.sleep((error.retry_after or 0) + backoff(tries))
                continue
            budget.settle(hold, reply.cost)
            self.spent_usd += reply.cost or 0
            await self._keep_apart(SYSTEM_CHECK, reply, call.job)
            return reply
        self._shared.warn(
            f"The server of {self.model.spec.title} counts so few input tokens that it may drop the system "
            "message, and the call to test that failed. If so, set system_role = false under a new label."
        )
        return None

    async def _keep_apart(
        self,
        fault: str,
        reply: Reply,
        job: str,
        tokens: int | None = None,
        cause: str = "",
        exchange: str | None = None,
    ) -> None:
        text = "\n".join(filter(None, [cause, reply.thinking, reply.answer]))
        row = self._shared.account.failure_row(
            self.model.spec.title,
            str(fault),
            text,
            job,
            reply.cost,
            output_tokens=tokens or reply.usage.output_tokens,
            exchange=exchange,
        )
        await self._shared.journal.write(Entry(row))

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
        if self._health.is_hopeless_after(error):
            self._stop.set(error.problem)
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


def _paid(fault: Fault, detail: str) -> ProviderError:
    error = ProviderError(fault, detail)
    error.mark_as_begun()
    return error


def _rough_tokens(prompt: Prompt) -> int:
    return (len(prompt.system) + len(prompt.user)) // _CHARACTERS_A_TOKEN
