"""Watched sessions: a turn at a time, with each reply in view while it arrives."""

import asyncio
import json
import string
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from squidtui.grid.file import validated
from squidtui.players.base import Delta
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.keys import Keys
from squidtui.players.providers.model import Model
from squidtui.players.simulated import SimulatedPlayer, policy_of
from squidtui.players.spec import ModelSpec
from squidtui.players.tokens import count_tokens
from squidtui.runner.caller import failure_entry
from squidtui.runner.interactive.request import WATCH, Options, SessionRequest, given
from squidtui.runner.recorded_session import RecordedSession
from squidtui.runner.replay import replay
from squidtui.runner.run import check_models
from squidtui.runner.stop import StoppedError
from squidtui_db.journal import Journal
from squidtui_db.queries import load_session
from squidtui_db.records import Identity, PlayerKind, text_hash
from squidtui_engine.errors import InputError
from squidtui_engine.prompts import Question
from squidtui_engine.reply import Reply
from squidtui_engine.session import Session, Step
from squidtui_engine.text import storable

_LONGEST_SETTINGS = 48
_KEY_CHARACTERS = string.ascii_letters + string.digits + string.punctuation


def parse_params(pairs: Sequence[str]) -> dict[str, object]:
    """Read KEY=VALUE pairs. A value is JSON if it can be, and otherwise text."""
    params: dict[str, object] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise InputError("Write each parameter as KEY=VALUE, such as temperature=1.")
        try:
            params[key] = json.loads(value)
        except ValueError:
            params[key] = value
    return params


def watch_request(options: Options, model: Options, versus: str | None = None) -> SessionRequest:
    """Book a model, given as a grid's `[[models]]` entry. `versus` is a second framing on the same seed."""
    spec = validated(ModelSpec, given(model), "model")
    settings = [f"{key}={json.dumps(value, sort_keys=True)}" for key, value in sorted(spec.params.items())]
    # The analysis tells players apart by label alone, so whatever changes the behaviour must be in it.
    if written := ", ".join(settings + ["constrained"] * spec.constrained):
        label = f"{spec.name} ({written if len(written) <= _LONGEST_SETTINGS else text_hash(written)[:8]})"
        spec = spec.model_copy(update={"label": label})
    if spec.simulated:
        try:
            policy_of(spec.model_copy(update={"params": {}}))
        except ValueError as error:
            raise InputError(f"model: {error}") from None
        validated(type(policy_of(ModelSpec(name=spec.name))), spec.params, "model: params")
    if versus:
        options = {**options, "framing": [options.get("framing") or "survival", versus]}
    kind = PlayerKind.SIMULATED if spec.simulated else PlayerKind.MODEL
    request = SessionRequest.of(options, spec, Identity("", WATCH, spec.title, kind))
    if versus and len(request.grid.factors.framing) < 2:
        raise InputError(f"versus: name a framing other than {request.grid.factors.framing[0]}.")
    return request


@dataclass
class PartialReply:
    """A reply that is on its way."""

    question: Question
    keys: Keys
    deltas: list[Delta] = field(default_factory=list)

    @property
    def so_far(self) -> Reply:
        text, thinking = "".join(d.text for d in self.deltas), "".join(d.thinking for d in self.deltas)
        return Reply(self._safe(text), self._safe(thinking), finish_reason=None)

    def _safe(self, text: str) -> str:
        # The last word is held back, since it may be the first half of a key.
        return storable(self.keys.hide(text)).rstrip(_KEY_CHARACTERS)


class WatchedSession:
    """One watched session, and its player."""

    parallel = False

    def __init__(
        self, recorded: RecordedSession, steps: list[Step], journal: Journal, player: Model | SimulatedPlayer
    ) -> None:
        self.recorded, self.session, self.steps = recorded, recorded.session, steps
        self.arriving: PartialReply | None = None
        self.error: ProviderError | None = None
        self.stopped = False
        """Set it, and no further call is made."""
        self._journal, self._player = journal, player

    async def play_turn(self) -> None:
        """Play one turn, or the self-report. A provider's failure is left in `error`; call again to retry."""
        played, self.error = len(self.session.turns), None

        @asynccontextmanager
        async def slot() -> AsyncIterator[None]:
            if self.stopped or self.error or len(self.session.turns) > played:
                raise StoppedError
            yield

        try:
            await self.recorded.play(self, [self._note], slot)
        except (StoppedError, ProviderError):
            return

    async def _note(self, _: Session, step: Step) -> None:
        self.steps.append(step)
        self.arriving = None

    async def answer(self, session: Session, question: Question) -> Reply:
        if isinstance(self._player, SimulatedPlayer):
            return await self._player.answer(session, question)
        self.arriving = arriving = PartialReply(question, Keys(self._player.spec))
        try:
            return await self._player.ask(question.prompt, on_delta=arriving.deltas.append)
        except ProviderError as error:
            self.error = error
            await self._failed(error)
            raise
        except asyncio.CancelledError:
            part = arriving.so_far
            await self._failed(
                ProviderError(Fault.BROKEN, f"abandoned by the user: {part.thinking}\n{part.answer}")
            )
            raise

    async def _failed(self, error: ProviderError) -> None:
        self.arriving = None
        model = self.recorded.identity.model
        await self._journal.write(failure_entry(WATCH, model, error.fault.value, error.detail))


def _player(request: SessionRequest) -> Model | SimulatedPlayer:
    spec = request.grid.models[0]
    count_tokens("load the vocabulary")  # here, in a thread, rather than with the first reply
    return check_models([spec], request.grid.run).get(spec.title) or SimulatedPlayer(spec)


@asynccontextmanager
async def open_watched(request: SessionRequest, journal: Journal) -> AsyncIterator[list[WatchedSession]]:
    """Check the model, and resume or start a session for each framing."""
    player = await asyncio.to_thread(_player, request)
    try:
        all_watched = []
        for recorded in await request.resume_or_start(journal):
            stored = await asyncio.to_thread(load_session, journal.store, recorded.identity.id)
            steps = [step for step, _ in (await replay(stored)).steps] if stored else []
            all_watched.append(WatchedSession(recorded, steps, journal, player))
        yield all_watched
    finally:
        if isinstance(player, Model):
            await player.close()


async def play_round(all_watched: Sequence[WatchedSession]) -> None:
    """Play a turn in each seat that is not ahead of another, so that the framings stay side by side."""
    playing = [watched for watched in all_watched if not watched.session.finished]
    behind = min(len(watched.session.turns) for watched in playing)
    turns = (watched.play_turn() for watched in playing if len(watched.session.turns) == behind)
    # One seat's crash must not cancel the other's paid call.
    for outcome in await asyncio.gather(*turns, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
