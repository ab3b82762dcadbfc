"""Watched sessions: a turn at a time, with each reply in view while it arrives."""

import asyncio
import json
import string
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass, field

from squidtui.grid.file import validated
from squidtui.grid.schema import RunSettings
from squidtui.players.base import Delta
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.keys import Keys
from squidtui.players.simulated import policy_of
from squidtui.players.spec import ModelSpec
from squidtui.players.tokens import count_tokens
from squidtui.runner.budget import CapReachedError
from squidtui.runner.caller import Caller
from squidtui.runner.experiment import WATCH
from squidtui.runner.interactive.grid_version import GridVersion
from squidtui.runner.interactive.request import Options, SessionRequest, given
from squidtui.runner.recorded_session import RecordedSession
from squidtui.runner.run import INTERRUPTED, Role, check_models, open_run
from squidtui.runner.scheduler import ModelScheduler
from squidtui.runner.stop import StoppedError
from squidtui_db.accounts import Account
from squidtui_db.journal import Journal
from squidtui_db.records import Identity, PlayerKind, text_hash
from squidtui_engine.errors import InputError
from squidtui_engine.prompts import Question
from squidtui_engine.reply import Reply
from squidtui_engine.session import Session, Step
from squidtui_engine.text import storable

RETRY_SECONDS = 10
"""Shorter than a batch's, since someone is waiting and can retry by a key."""
_LONGEST_SETTINGS = 48
_KEY_CHARACTERS = string.ascii_letters + string.digits + string.punctuation


def _labelled(typed: dict[str, object], entry: ModelSpec | None) -> ModelSpec:
    """Return the model that was typed, on top of the grid's entry for it if there is one."""
    spec = validated(ModelSpec, typed | ({"name": entry.name} if entry else {}), "model")
    settings = [f"{key}={json.dumps(value, sort_keys=True)}" for key, value in sorted(spec.params.items())]
    flags = {"constrained": spec.constrained, "no system role": not spec.system_role}
    written = ", ".join([*settings, *(flag for flag, is_set in flags.items() if is_set)])
    if entry:
        changed = spec.model_dump(exclude_defaults=True) | {"params": entry.params | spec.params}
        spec = validated(ModelSpec, entry.model_dump(exclude={"base_of"}) | changed, "model")
    # The analysis tells players apart by label alone, so whatever changes the behaviour must be in it.
    if written:
        label = f"{spec.title} ({written if len(written) <= _LONGEST_SETTINGS else text_hash(written)[:8]})"
        spec = spec.model_copy(update={"label": label})
    return spec


def watch_request(
    options: Options, model: Options, versus: str | None = None, version: GridVersion | None = None
) -> SessionRequest:
    """`model` is like a grid's `[[models]]` entry. `versus` is a second framing on the same seed."""
    spec = _labelled(given(model), version.model(model.get("name")) if version else None)
    if spec.simulated:
        try:
            policy_of(spec.model_copy(update={"params": {}}))
        except ValueError as error:
            raise InputError(f"model: {error}") from None
        validated(type(policy_of(ModelSpec(name=spec.name))), spec.params, "model: params")
    if versus:
        usual = version.defaults["framing"] if version else "survival"
        options = {**options, "framing": [options.get("framing") or usual, versus]}
    kind = PlayerKind.SIMULATED if spec.simulated else PlayerKind.MODEL
    experiment = version.experiment(WATCH) if version else WATCH
    request = SessionRequest.of(options, spec, Identity("", experiment, spec.title, kind), version)
    if versus and len(request.grid.factors.framing) < 2:
        raise InputError(f"versus: name a framing other than {request.grid.factors.framing[0]}.")
    return request


@dataclass
class PartialReply:
    """A reply that is on its way."""

    question: Question
    keys: Keys
    deltas: list[Delta] = field(default_factory=list)
    error: ProviderError | None = None
    """Why the last try failed, until the next one gives some text."""

    def add(self, delta: Delta) -> None:
        self.deltas.append(delta)
        self.error = None

    def fail(self, error: ProviderError) -> None:
        self.deltas, self.error = [], error

    @property
    def so_far(self) -> Reply:
        text, thinking = "".join(d.text for d in self.deltas), "".join(d.thinking for d in self.deltas)
        return Reply(self._safe(text), self._safe(thinking), finish_reason=None)

    def _safe(self, text: str) -> str:
        # The last word is held back, since it may be the first half of a key.
        return storable(self.keys.hide_in_reply(text)).rstrip(_KEY_CHARACTERS)


class WatchedSession:
    """One watched session, and its player."""

    parallel = False

    def __init__(self, recorded: RecordedSession, scheduler: ModelScheduler) -> None:
        self.recorded, self.session, self.steps = recorded, recorded.session, list(recorded.earlier_steps)
        self.arriving: PartialReply | None = None
        self.error: Exception | None = None
        self._scheduler = scheduler

    @property
    def at_cap(self) -> bool:
        return isinstance(self.error, CapReachedError)

    def stop(self) -> None:
        """Make no further call."""
        self._scheduler.stop.clear()
        self._scheduler.stop.set(INTERRUPTED)

    async def play_turn(self) -> None:
        """Play one turn, or the self-report. A provider's failure is left in `error`; call again to retry."""
        played, self.error, stop = len(self.session.turns), None, self._scheduler.stop
        if stop.reason != INTERRUPTED:
            stop.clear()

        def slot() -> AbstractAsyncContextManager[None]:
            if self.error or len(self.session.turns) > played:
                raise StoppedError
            return self._scheduler.slot()

        with suppress(StoppedError, ProviderError):
            await self.recorded.play(self, [self._note], slot)

    async def _note(self, _: Session, step: Step) -> None:
        self.steps.append(step)
        self.arriving = None

    async def answer(self, session: Session, question: Question) -> Reply:
        player = self._scheduler.player
        if not isinstance(player, Caller):
            return await player.answer(session, question)
        self.arriving = arriving = PartialReply(question, player.model.keys)
        try:
            return await player.answer(session, question, arriving)
        except (ProviderError, StoppedError) as error:
            self.arriving = None
            self.error = error if isinstance(error, CapReachedError) else arriving.error or error
            raise
        except asyncio.CancelledError:
            self.arriving, part = None, arriving.so_far
            await player.log_failure(Fault.BROKEN, f"abandoned by the user: {part.thinking}\n{part.answer}")
            raise


@asynccontextmanager
async def open_watched(
    request: SessionRequest, journal: Journal, warn: Callable[[str], None]
) -> AsyncIterator[list[WatchedSession]]:
    """Check the model, and resume or start a session for each framing."""
    spec, settings = request.grid.models[0], request.version.grid.run if request.version else RunSettings()
    settings = settings.model_copy(update={"retry_seconds": min(settings.retry_seconds, RETRY_SECONDS)})
    await asyncio.to_thread(count_tokens, "load the vocabulary")  # now, rather than with the first reply
    models = await asyncio.to_thread(check_models, [spec], settings)
    sessions, account = await request.resume_or_start(journal), Account(request.who.experiment)
    # A scheduler for each, so that one framing's failure leaves the other playing.
    async with open_run(
        journal, account, [spec] * len(sessions), models, settings, Role.WATCHING, warn
    ) as run:
        yield list(map(WatchedSession, sessions, run.schedulers))


async def play_round(sessions: Sequence[WatchedSession]) -> None:
    """Play a turn in each session that is not ahead of another, so that the framings stay side by side."""
    playing = [watched for watched in sessions if not watched.session.finished]
    behind = min(len(watched.session.turns) for watched in playing)
    turns = (watched.play_turn() for watched in playing if len(watched.session.turns) == behind)
    # One session's crash must not cancel the other's paid call.
    for outcome in await asyncio.gather(*turns, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
