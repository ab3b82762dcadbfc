"""Stepping through a stored session."""

import asyncio
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from squidtui.runner.recorded_session import Replay, replay
from squidtui.ui.page import Page
from squidtui.ui.widgets.asking import chip
from squidtui.ui.widgets.dialogs import TextDialog
from squidtui.ui.widgets.prose import ProseBlock
from squidtui.ui.widgets.session_view import SessionView, bill
from squidtui.ui.widgets.stakes import EXPLANATION
from squidtui.ui.words import BAD, HEADING, MUTED, cell, literal_text
from squidtui_db.queries import StoredSession, load_session, load_text
from squidtui_db.records import PlayerKind
from squidtui_db.store import Store
from squidtui_engine.errors import InputError

_MARKS = {True: ("✓", "$text-success"), False: ("✗", "$text-error"), None: ("⚑", "$text-accent")}
_MOST_MARKS = 20
_CHANGED = "This version of squidtui would not play this session as it was stored. See `squidtui verify`."


def _agrees(stored: StoredSession, restored: Replay) -> bool:
    turns = {turn.situation.turn: (turn.action, turn.correct) for turn in restored.session.turns}
    same_turns = all(turns.get(row.turn) == (row.action, row.correct) for row in stored.turns)
    return same_turns and len(restored.steps) == len(stored.calls) and not restored.changed_prompts


class ReplayScreen(Page):
    TITLE = "Replay"
    CSS_PATH = "replay.tcss"
    HELP = f"""
    The stored answers are fed back through the game, and nothing is called. The strip at the bottom has a
    mark for each turn: ✓ right, ✗ wrong, ⚑ forfeit. Click one to go there.

    {EXPLANATION}
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,n", "step(1)", "Turn", key_display="←→", priority=True),
        Binding("left", "step(-1)", show=False, priority=True),
        Binding("home", "go(1)", "First", priority=True),
        Binding("end", "go(999)", "Last", priority=True),
        Binding("p", "prompt", "Prompts", tooltip="This turn's prompts, as they were stored"),
    ]

    def __init__(self, session_id: str, mark: str = "") -> None:
        """Open at the first reply that holds `mark`, if one does."""
        super().__init__()
        self.turn = 1
        self._session_id, self._mark = session_id, mark
        self._view, self._strip = SessionView(), Static(id="status")
        self._strip.auto_links = False
        self._restored: Replay | None = None
        self._warning: list[ProseBlock] = []

    def body(self) -> ComposeResult:
        yield self._view
        yield self._strip

    def on_mount(self) -> None:
        self.start(self._load)

    async def _load(self) -> None:
        def restore(store: Store) -> tuple[StoredSession, Replay, bool] | None:
            stored = load_session(store, self._session_id)
            restored = stored and asyncio.run(replay(stored))
            return (stored, restored, _agrees(stored, restored)) if stored and restored else None

        if not (found := await self.app.database.read(restore)):
            raise InputError(f"There is no session {self._session_id}. `squidtui replay` lists them.")
        self._stored, self._restored, agrees = found
        who, setup = self._stored.identity, self._stored.setup
        names = [
            who.model,
            who.participant,
            None if setup.script is None else "titration trial",
            cell(setup, False),
            who.id,
        ]
        self.describe(" · ".join(filter(None, names)), who.player is PlayerKind.SIMULATED)
        self._warning = [] if agrees else [ProseBlock(_CHANGED, BAD)]
        if not agrees:
            self.notify(_CHANGED, severity="warning", markup=False)
        hits = (
            step.question.turn or 999
            for step, _ in self._restored.steps
            if self._mark.lower() in f"{step.reply.text}\n{step.reply.reasoning}".lower()
        )
        self.action_go(next(hits, 1))

    def action_step(self, by: int) -> None:
        self.action_go(self.turn + by)

    def action_go(self, turn: int) -> None:
        if self._restored is None:
            return
        session, steps = self._restored.session, [step for step, _ in self._restored.steps]
        last = max((step.question.turn for step in steps), default=1)
        self.turn = min(max(turn, 1), last)
        unfinished = self.turn == last and not session.finished
        after = self._warning + [ProseBlock("The session stops here, unfinished.", MUTED)] * unfinished
        self._view.show(session, self.turn, steps, after, mark=self._mark)
        first = max(min(self.turn - _MOST_MARKS // 2, last - _MOST_MARKS + 1), 1)
        marks = []
        for number in range(first, min(first + _MOST_MARKS, last + 1)):
            mark, style = (
                _MARKS[session.turns[number - 1].correct] if number <= len(session.turns) else ("?", MUTED)
            )
            marks.append(
                chip(f"[{mark}]" if number == self.turn else f"{mark} ", f"screen.go({number})", style)
            )
        player = self._stored.identity.player
        spent = (
            ""
            if player is PlayerKind.HUMAN
            else bill([step.reply for step in steps], player is PlayerKind.MODEL)
        )
        self._strip.update(Content().join(marks) + literal_text(f"  {spent}"))

    def action_prompt(self) -> None:
        self.start(self._show_prompts, "prompt")

    async def _show_prompts(self) -> None:
        if self._restored is None:
            return
        last = self.turn == self._restored.session.situation.turn
        calls = [call for call in self._stored.calls if call.turn == self.turn or (last and not call.turn)]
        texts = [("System message", self._stored.calls[0].system_hash)]
        texts += [(f"\nUser message: {call.kind.replace('_', '-')}", call.user_hash) for call in calls]

        def load(store: Store) -> list[ProseBlock]:
            parts = (
                (ProseBlock(name, HEADING), ProseBlock(load_text(store, digest) or ""))
                for name, digest in texts
            )
            return [block for part in parts for block in part]

        blocks = await self.app.database.read(load)
        self.app.push_screen(TextDialog(f"The stored prompts of turn {self.turn}", blocks or []))
