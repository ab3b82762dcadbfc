"""The standard study on one model or several: its forecast, its progress and its answer."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from squidtui.grid.titration import TitrationGrid
from squidtui.runner.experiment_run import RunOptions
from squidtui.runner.outcome import Outcome
from squidtui.runner.run_words import cost_of_run
from squidtui.studies.staircase.run import run_titration
from squidtui.ui.background_run import BackgroundRun
from squidtui.ui.page import Page
from squidtui.ui.screens import measure_text
from squidtui.ui.screens.analysis import AnalysisScreen
from squidtui.ui.widgets.asking import chip
from squidtui.ui.widgets.blocks import BlocksView
from squidtui.ui.widgets.dialogs import Confirm
from squidtui.ui.words import literal_text
from squidtui_engine.errors import Naming
from squidtui_engine.text import mark_simulated


class Phase(Enum):
    WAITING = auto()
    FORECAST = auto()
    RUNNING = auto()
    UNFINISHED = auto()
    FINISHED = auto()


class MeasureScreen(Page):
    TITLE = "Measure"
    CSS_PATH = "measure.tcss"
    HELP = """
    This is `squidtui measure`: a registered titration, which finds the most risk that the model takes
    for ten points under each wording. No model is called until you press y.

    Every reply is stored as it arrives. Leaving waits for the calls in flight, and the same options resume
    the study, here or with the command.
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "run", "Start", tooltip="Start the calls, or go on with them"),
        Binding("s", "stop", "Stop", tooltip="Start no more calls, and show what there is"),
        Binding("n", "next_model", "Next model", tooltip="Watch the next model's staircases"),
        Binding("a", "analysis", "Analysis", tooltip="The curves, the detail and the other models"),
    ]
    exclusive = True

    def __init__(
        self, grid: TitrationGrid, command: str, name_setting: Naming, release_held: bool = False
    ) -> None:
        super().__init__()
        self.name_setting = name_setting
        self._grid, self._warnings = grid, list[str]()
        self._options = RunOptions(release_held=release_held, command=command, warn=self._warnings.append)
        self._stage = Phase.WAITING
        self._background: BackgroundRun | None = None
        self._watched = 0
        self._on_leaving: Callable[[], object] | None = None
        self._blocks, self._progress, self._status = BlocksView(), Static(id="live"), Static(id="status")
        self._status.auto_links = False

    def body(self) -> ComposeResult:
        yield VerticalScroll(self._blocks, self._progress)
        yield self._status

    def on_mount(self) -> None:
        models = self._grid.models
        titles = (mark_simulated(each.title, each.simulated and len(models) > 1) for each in models)
        self.describe(", ".join(titles), all(each.simulated for each in models))
        self._enter(Phase.WAITING, "Working out the cost…")
        self.set_interval(0.2, self._draw_progress)
        self.start(self._forecast)

    def _enter(self, stage: Phase, status: str, button: str = "") -> None:
        self._stage = stage
        self.set_class(stage is Phase.FORECAST, "-forecast")
        self._blocks.display, self._progress.display = stage is not Phase.RUNNING, stage is Phase.RUNNING
        start = chip(f" {button} (y) ", "screen.run", "bold reverse $primary") + " " if button else Content()
        self._status.update(start + literal_text(status, "bold"))
        self.refresh_bindings()

    async def _forecast(self) -> None:
        blocks = await asyncio.to_thread(measure_text.forecast, self._grid, self.app.database.location)
        self._blocks.show(blocks)
        self._enter(Phase.FORECAST, "No call is made until you start. Esc changes the options.", "Start")

    def action_run(self) -> None:
        self._warnings.clear()
        start = partial(run_titration, self._grid, self.app.database.location)
        self._background = BackgroundRun(start, self._options)
        self._options = replace(self._options, release_held=False)  # it was asked for once
        running = asyncio.create_task(self._background.outcome())
        self.app.database.outlive(running)
        self._enter(Phase.RUNNING, "▶ Running. Every reply is stored as it arrives.")
        self._draw_progress()
        self.start(partial(self._follow, self._background, running))

    async def _follow(self, background: BackgroundRun, running: asyncio.Task[Outcome | None]) -> None:
        try:
            outcome = await asyncio.shield(running)
        finally:
            background.stop()  # if the app is going down, the calls in flight are still stored
            self._background = None
        finished = bool(outcome and outcome.finished)
        self.app.farewell = (
            "The study is stored. `squidtui analyze` gives its answer."
            if finished
            else "The study is unfinished. `squidtui status` says how to go on."
        )
        if self._on_leaving:
            self._on_leaving()
        elif outcome:
            self._enter(Phase.RUNNING, "Working out the answer…")
            db = self.app.database.location
            self._blocks.show(
                await asyncio.to_thread(measure_text.result, outcome, db, self._warnings, self.name_setting)
            )
            if finished:
                self._enter(Phase.FINISHED, f"■ Finished. {cost_of_run(outcome)}")
            else:
                self._enter(Phase.UNFINISHED, "Not finished. Every reply is stored.", "Go on")

    def _draw_progress(self) -> None:
        if self._background:
            size = self.query_one(VerticalScroll).scrollable_content_region.size
            self._progress.update(
                measure_text.progress(self._background.run, self._warnings, self._watched, size)
            )

    def action_next_model(self) -> None:
        self._watched += 1
        self._draw_progress()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        stages = {
            "run": (Phase.FORECAST, Phase.UNFINISHED),
            "stop": (Phase.RUNNING,),
            "next_model": (Phase.RUNNING,) * (len(self._grid.models) > 1),
            "analysis": (Phase.UNFINISHED, Phase.FINISHED),
        }
        return self._stage in stages.get(action, tuple(Phase))

    def action_stop(self) -> None:
        if self._background:
            self._background.stop()
            self._enter(Phase.RUNNING, "Stopping once the calls in flight are stored.")

    def action_analysis(self) -> None:
        self.app.push_screen(AnalysisScreen(self._grid.name))

    def hold_on(self, then: Callable[[], object]) -> bool:
        if not self._background:
            return False
        self._background.stop()
        if self._on_leaving and self.app.screen is self:
            question = "You may still be billed for them, and they are asked again when the study resumes."
            self.app.push_screen(
                Confirm("Abandon the calls in flight?", question, "Abandon", "Wait"), self._abandon
            )
        self._on_leaving = then
        self._enter(
            Phase.RUNNING, "Leaving once the calls in flight are stored. Press again to abandon them."
        )
        return True

    def _abandon(self, sure: bool | None) -> None:
        if sure and self._background:
            self._background.abandon()
