"""Feeding stored answers back in, which is how sessions are resumed, replayed and verified."""

from contextlib import suppress
from dataclasses import dataclass

from squidtui.grid.sessions import new_session
from squidtui.players.recorded import Key, NotRecordedError, RecordedPlayer, key_of
from squidtui.runner.driver import drive
from squidtui_db.queries import StoredSession
from squidtui_db.records import reply_of, text_hash
from squidtui_db.tables import CallRow
from squidtui_engine.session import Session, Step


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
