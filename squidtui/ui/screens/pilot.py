"""A participant's series in a human pilot."""

import time
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from squidtui.studies.pilot.run import CONFIDENCE, HOW_SURE, INSTRUCTIONS, PilotPuzzle, PilotSeries
from squidtui.ui.page import Page
from squidtui.ui.widgets.asking import Notice, Ratings, ScreenInput, SlotPicker, chip
from squidtui.ui.widgets.dialogs import TextDialog
from squidtui.ui.widgets.prose import Prose, ProseBlock
from squidtui.ui.widgets.stage import Stage
from squidtui.ui.words import HEADING, lines, literal_text
from squidtui_db.journal import Journal
from squidtui_engine.text import count


class PilotScreen(Page):
    TITLE = "Pilot"
    CSS_PATH = "pilot.tcss"
    AUTO_FOCUS = ""
    HELP = f"{INSTRUCTIONS}\n\nEvery answer is stored as you give it. If you leave, you can go on later."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "example", "Example", tooltip="Draw the next example"),
        Binding("r", "rules", "Task", tooltip="Read the task in full"),
    ]
    exclusive = True

    def __init__(self, series: PilotSeries) -> None:
        super().__init__()
        self.trial: PilotPuzzle | None = None
        self._series, self._drawn = series, 0
        self._stage, self._input = Stage(), ScreenInput(classes="panel")
        self._rules, self._examples = Prose().add_class("panel"), Static(id="examples", classes="panel")
        self._rules.can_focus = self._examples.auto_links = False
        self._rules.border_title, self._examples.border_title = "The task", "Examples"

    def body(self) -> ComposeResult:
        yield Horizontal(self._stage, self._rules, id="top")
        yield self._examples
        yield self._input

    def on_mount(self) -> None:
        self.add_class("-reading").describe(self._series.participant)
        self.start(self._run)

    async def _run(self) -> None:
        journal, total = await self.app.database.journal(), len(self._series)
        trials = await self._series.trials_left(journal)
        for index, trial in enumerate(trials):
            done = total - len(trials) + index
            new_level = self.trial is None or self.trial.difficulty != trial.difficulty
            self.trial = trial
            if new_level:
                blocks = [
                    ProseBlock(INSTRUCTIONS),
                    ProseBlock("\nThe task", HEADING),
                    ProseBlock(trial.game.rules),
                ]
                await self._read(blocks, f"{count(total - done, 'puzzle')} to go.", "Start")
            self.describe(f"{self._series.participant} · puzzle {done + 1} of {total}")
            await self._ask(trial, journal)
            self.app.farewell = f"Stored {done + 1} of {total} puzzles. The same options resume the series."
        self.trial = None
        self.app.farewell = "The series is complete. `squidtui pilot` prints the results."
        await self._read(
            [ProseBlock("That was the last puzzle. Thank you.", "bold")], "Every answer is stored.", "Finish"
        )
        self.action_leave()

    async def _read(self, blocks: list[ProseBlock], note: str, button: str) -> None:
        self.add_class("-reading")
        self._input.border_title = self._rules.border_title = None
        self._rules.show(blocks)
        await self._input.ask(Notice(literal_text(note), button))

    async def _ask(self, trial: PilotPuzzle, journal: Journal) -> None:
        self.remove_class("-reading")
        self._rules.border_title = "The task (r)"
        self._rules.show([ProseBlock(trial.game.rules)])
        self.action_example(0)
        stated = trial.stated
        if stated is None:
            self._input.border_title, asked = "What is the rule?", time.monotonic()
            guess = await self._input.ask(SlotPicker(trial.game.probe, {}, complete=True))
            await trial.save_rule(journal, guess, time.monotonic() - asked)
            stated = trial.game.probe.state(guess)
        self._input.border_title = "Your confidence"
        rated = await self._input.ask(Ratings(literal_text(stated), {"confidence": HOW_SURE}, CONFIDENCE))
        await trial.save_confidence(journal, rated["confidence"])

    def action_example(self, index: int | None = None) -> None:
        if self.trial is None or not (examples := self.trial.game.examples):
            self._examples.update(Content("This puzzle has no examples."))
            return
        self._drawn = (self._drawn + 1 if index is None else index) % len(examples)
        self._stage.show(
            examples[self._drawn].observation, f"Example {self._drawn + 1} of {len(examples)} (e: next)"
        )
        rows = (
            chip(
                f"{'▶' if n == self._drawn else ' '}{n + 1}. {each.observation.brief} → {each.outcome}",
                f"screen.example({n})",
                "",
            )
            for n, each in enumerate(examples)
        )
        self._examples.update(lines(*rows))

    def action_rules(self) -> None:
        if self.trial:
            game = self.trial.game
            examples = [ProseBlock(f"{each.observation.text}\n   {each.outcome}") for each in game.examples]
            self.app.push_screen(
                TextDialog("The task", [ProseBlock(game.rules), ProseBlock("\nExamples", HEADING), *examples])
            )
