"""The listener that stores a session as it is played."""

from squidtui_db import records
from squidtui_db.journal import Entry, Journal, SessionWriter
from squidtui_db.records import Identity, PlayerKind
from squidtui_db.tables import CALLS, SESSIONS, TURNS
from squidtui_engine.prompts import shown_risk
from squidtui_engine.session import Session, Step
from squidtui_engine.setup import Setup


class Recorder:
    def __init__(
        self, journal: Journal, identity: Identity, setup: Setup, calls_stored: int, version: str
    ) -> None:
        self._journal = journal
        self._identity = identity
        self._fixed = records.session_record(identity, setup)
        self._fixed |= {"version": version, "started_at": records.now()}
        self._position = calls_stored
        self._writer = SessionWriter(simulated=identity.player == PlayerKind.SIMULATED)
        self._has_row = calls_stored > 0

    async def __call__(self, session: Session, step: Step) -> None:
        """Store the call, with the turn that it finished and the session's new state, all or nothing."""
        question, prompt = step.question, step.question.prompt
        call = records.exchange_record(prompt, step.reply, step.cause and step.cause.value) | {
            "session_id": self._identity.id,
            "turn": question.turn,
            "kind": question.kind.value,
            "attempt": question.attempt,
            "position": self._position,
        }
        rows, texts = {CALLS: call}, [prompt.user]
        if step.turn:
            rows[TURNS] = records.turn_record(self._identity, step.turn, shown_risk(prompt.user))
        if not self._has_row:
            texts += [prompt.system, *records.texts_of(session.setup)]
        if not self._has_row or step.turn or step.cause or session.status.is_final:
            rows[SESSIONS] = self._fixed | records.progress_record(session)
        self._has_row = True
        self._position += 1
        await self._journal.write(Entry(rows, texts, self._writer))
