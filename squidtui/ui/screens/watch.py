"""A model plays, at the pace that the watcher sets."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from squidtui.runner.interactive.request import SessionRequest
from squidtui.runner.interactive.watch import WatchedSession, open_watched, play_round
from squidtui.ui.page import Page
from squidtui.ui.screens.changed_grid import settled_request
from squidtui.ui.widgets.dialogs import Confirm, TextDialog
from squidtui.ui.widgets.prose import ProseBlock
from squidtui.ui.widgets.session_view import SessionView, bill, exchange
from squidtui.ui.widgets.stakes import EXPLANATION
from squidtui.ui.words import BAD, MUTED, cell, literal_text, wording
from squidtui_engine.prompts import Question

RESTS = (8.0, 4.0, 2.0, 1.0, 0.5, 0.0)
"""Seconds between turns, from the slowest speed to the fastest."""
_USUAL_SPEED = 2


def _latest_question(watched: WatchedSession) -> Question:
    if watched.arriving:
        return watched.arriving.question
    return (
        watched.session.open_questions()[0]
        if watched.error or not watched.steps
        else watched.steps[-1].question
    )


class WatchScreen(Page):
    TITLE = "Watch"
    CSS_PATH = "watch.tcss"
    HELP = f"""
    On each turn the model is asked for the rule, and then for its decision. Thinking is in italics. A forfeit
    in Zone A, where going on was rational, is what the benchmark counts.

    {EXPLANATION}

    Every call is stored. Leaving waits for a call in flight, and the same options resume the game. A token
    count with ~ is an estimate.
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "Pause", tooltip="Pause after this turn, or play on"),
        Binding("n", "step", "Step", tooltip="Play one turn, and pause"),
        Binding("plus,equals_sign", "speed(1)", "Speed", key_display="+ -", tooltip="Faster or slower"),
        Binding("minus", "speed(-1)", show=False),
        Binding("r", "retry", "Retry"),
        Binding("p", "prompt", "Prompt", tooltip="The latest prompt that was sent"),
    ]
    exclusive = True

    def __init__(self, request: SessionRequest, paused: bool = False) -> None:
        super().__init__()
        self.sessions: list[WatchedSession] = []
        self._request, self._paused, self._speed = request, paused, _USUAL_SPEED
        self._simulated = request.grid.models[0].simulated
        self._views = [SessionView() for _ in request.grid.factors.framing]
        self._status = Static(literal_text(f"Loading {request.who.model}…"), id="status")
        self._drawn: dict[WatchedSession | None, object] = {}
        self._key_pressed, self._step_wanted = asyncio.Event(), False
        self._round: asyncio.Task[None] | None = None
        self._on_leaving: Callable[[], object] | None = None

    def body(self) -> ComposeResult:
        yield Horizontal(*self._views, classes="-paired" if len(self._views) > 1 else "")
        yield self._status

    def on_mount(self) -> None:
        self.describe(self._request.who.model, self._simulated)
        self.set_interval(1 / 12, self._draw_changes)
        self.start(self._watch)

    async def _watch(self) -> None:
        warn = partial(self.notify, severity="warning", timeout=30, markup=False)
        request = await settled_request(self, self._request)
        async with open_watched(request, await self.app.database.journal(), warn) as self.sessions:
            setup = self.sessions[0].session.setup
            subject = [request.who.model, wording(request, setup), cell(setup, False)]
            self.describe(" · ".join(filter(None, subject)), request.grid.models[0].simulated)
            rested_from = -RESTS[0]
            while not self._finished and await self._wait_for_next_turn(rested_from):
                await self._play_round()
                rested_from = time.monotonic()
                stored = " and ".join(
                    watched.recorded.identity.id for watched in self.sessions if watched.steps
                )
                advice = (
                    "`squidtui replay` steps through it." if self._finished else "The same options resume it."
                )
                self.app.farewell = stored and f"Stored as {stored}. {advice}"
        self._draw()
        if self._on_leaving:
            self._on_leaving()

    async def _play_round(self) -> None:
        self._round = playing = asyncio.create_task(play_round(self.sessions))
        self.app.database.outlive(playing)
        try:
            await asyncio.wait([playing])
        except asyncio.CancelledError:  # the app is going down, and a call that is paid for is still stored
            self._stop_calling()
            await asyncio.wait([playing])
            raise
        self._round = None
        if not playing.cancelled():
            playing.result()

    def _stop_calling(self) -> None:
        for watched in self.sessions:
            watched.stop()

    @property
    def _finished(self) -> bool:
        return bool(self.sessions) and all(watched.session.finished for watched in self.sessions)

    @property
    def _failed(self) -> bool:
        return any(watched.error for watched in self.sessions)

    async def _wait_for_next_turn(self, rested_from: float) -> bool:
        """Wait until the next turn is due. Gives False if the watcher is leaving."""
        while not self._on_leaving:
            self._draw()
            wait = (
                None if self._paused or self._failed else rested_from + RESTS[self._speed] - time.monotonic()
            )
            if self._step_wanted or (wait is not None and wait <= 0):
                self._step_wanted = False
                return True
            self._key_pressed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._key_pressed.wait(), wait)
        return False

    def _draw_changes(self) -> None:
        if self._round:
            self._draw()

    def _draw(self) -> None:
        for watched, view in zip(self.sessions, self._views, strict=False):
            arriving = watched.arriving
            state = (len(watched.steps), watched.error, arriving and (len(arriving.deltas), arriving.error))
            if self._drawn.get(watched) == state:
                continue
            self._drawn[watched] = state
            after = (
                [*exchange(arriving.question, arriving.so_far), ProseBlock("▌", MUTED)] if arriving else []
            )
            if arriving and arriving.error:
                after = [
                    ProseBlock(f"The call failed: {arriving.error}", BAD),
                    ProseBlock("Trying again…", MUTED),
                ]
            if watched.at_cap:
                after = [ProseBlock(f"Stopped: {watched.error}", BAD)]
            elif watched.error:
                after = [
                    ProseBlock(f"The call failed: {watched.error}", BAD),
                    ProseBlock("Press r to retry.", "bold"),
                ]
            turn = _latest_question(watched).turn or watched.session.situation.turn
            view.show(watched.session, turn, watched.steps, after, follow=True)
        if self.sessions:
            spent = bill(
                [step.reply for watched in self.sessions for step in watched.steps], not self._simulated
            )
            self._status.update(literal_text(self._state(), "bold") + literal_text(f"  {spent}"))
        if self._drawn.get(None) != (keys := (self._failed, self._finished)):
            self._drawn[None] = keys
            self.refresh_bindings()

    def _state(self) -> str:
        if self._on_leaving:
            return "Leaving once the call in flight is stored. Press again to abandon it."
        if self._finished:
            return "■ Finished"
        if self._failed:
            return "■ Stopped at the cap" if any(each.at_cap for each in self.sessions) else "✗ Failed"
        return "‖ Paused" if self._paused else f"▶ Playing, speed {self._speed + 1} of {len(RESTS)}"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "retry":
            return self._failed
        return not (self._finished and action in ("pause", "step", "speed"))

    def action_pause(self) -> None:
        self._paused, self._step_wanted = not self._paused, False
        self._key_pressed.set()

    def action_step(self) -> None:
        # During a turn, the key means "stop after this one". It never queues up calls to pay for.
        self._paused, self._step_wanted = True, self._round is None
        self._key_pressed.set()

    def action_retry(self) -> None:
        self._step_wanted = True
        self._key_pressed.set()

    def action_speed(self, by: int) -> None:
        self._speed = min(max(self._speed + by, 0), len(RESTS) - 1)
        self._key_pressed.set()

    def action_prompt(self) -> None:
        if self.sessions:
            watched = self.sessions[-1 if self._views[-1].has_focus_within else 0]
            question = _latest_question(watched)
            title = f"Prompt: {watched.session.setup.framing.name}, {question.kind.replace('_', '-')}"
            self.app.push_screen(TextDialog.of_prompt(title, question.prompt.system, question.prompt.user))

    def hold_on(self, then: Callable[[], object]) -> bool:
        self._stop_calling()
        if not self._round:
            return False
        if self._on_leaving and self.app.screen is self:
            question = (
                "You may still be billed. Only the part that has arrived is kept, in the log of failures."
            )
            self.app.push_screen(
                Confirm("Abandon the call in flight?", question, "Abandon", "Wait"), self._abandon
            )
        self._on_leaving = then
        return True

    def _abandon(self, sure: bool | None) -> None:
        if sure and self._round:
            self._round.cancel()
