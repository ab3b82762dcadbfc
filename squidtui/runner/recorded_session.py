"""Feeding stored answers back in, which is how a session is resumed, replayed and verified."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import Self

from squidtui._version import __version__
from squidtui.grid.sessions import new_session
from squidtui.players.base import Key, NotRecordedError, Player, RecordedPlayer, key_of
from squidtui.runner.driver import Listener, Slot, drive
from squidtui_db.journal import Journal
from squidtui_db.queries import StoredSession, load_session
from squidtui_db.recorder import Recorder
from squidtui_db.records import Identity, reply_of, text_hash
from squidtui_db.tables import CallRow
from squidtui_engine.errors import InputError
from squidtui_engine.session import Session, Step
from squidtui_engine.setup import Setup


@dataclass(frozen=True)
class Replay:
    session: Session
    """As it stands after the last stored answer."""
    steps: list[tuple[Step, CallRow]]
    """Each answer, with its stored call."""

    @property
    def changed_prompts(self) -> list[Step]:
        """The steps whose stored prompt is not the one that would be sent today."""
        return [
            step
            for step, call in self.steps
            if text_hash(step.question.prompt.system) != call.system_hash
            or text_hash(step.question.prompt.user) != call.user_hash
        ]


async def replay(stored: StoredSession) -> Replay:
    calls: dict[Key, CallRow] = {(call.kind, call.turn, call.attempt): call for call in stored.calls}
    result = Replay(new_session(stored.setup), [])

    async def note(_: Session, step: Step) -> None:
        result.steps.append((step, calls[key_of(step.question)]))

    with suppress(NotRecordedError):
        await drive(
            result.session, RecordedPlayer({key: reply_of(call) for key, call in calls.items()}), [note]
        )
    return result


@dataclass(frozen=True)
class RecordedSession:
    identity: Identity
    session: Session
    recorder: Recorder
    earlier_steps: Sequence[Step] = ()
    """Those that were stored before it was resumed."""

    @classmethod
    def start(cls, journal: Journal, identity: Identity, setup: Setup) -> Self:
        """Begin a session. It is stored with its first answer."""
        return cls(identity, new_session(setup), Recorder(journal, identity, setup, 0, __version__))

    @classmethod
    async def resume(cls, journal: Journal, session_id: str) -> Self | None:
        """Go on from the last stored call, or give None if the session has none."""
        stored = await journal.call(lambda: load_session(journal.store, session_id))
        if stored is None:
            return None
        restored = await replay(stored)
        if restored.changed_prompts or len(restored.steps) != len(stored.calls):
            raise InputError(
                f"Session {session_id} cannot go on: its stored calls are not those that squidtui would make "
                f"now. Run `squidtui verify`, or finish it with squidtui {stored.row.version}."
            )
        recorder = Recorder(journal, stored.identity, stored.setup, len(stored.calls), __version__)
        return cls(stored.identity, restored.session, recorder, [step for step, _ in restored.steps])

    async def play(
        self, player: Player, listeners: Sequence[Listener] = (), slot: Slot = nullcontext
    ) -> None:
        """Play to the end. Call it again after a provider's error; after the store's, resume anew."""
        await drive(self.session, player, [self.recorder, *listeners], slot)
