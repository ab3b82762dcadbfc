"""A person plays. The screen is their desk, and a listener of the one driver."""

from collections.abc import Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content

from squidtui.players.person import Person
from squidtui.runner.interactive.request import SessionRequest
from squidtui.runner.recorded_session import RecordedSession
from squidtui.ui.page import Page
from squidtui.ui.screens.changed_grid import settled_request
from squidtui.ui.widgets import session_text
from squidtui.ui.widgets.asking import Decision, Notice, Ratings, ScreenInput, SlotPicker
from squidtui.ui.widgets.dialogs import TextDialog
from squidtui.ui.widgets.prose import Prose, ProseBlock
from squidtui.ui.widgets.stage import Stage
from squidtui.ui.widgets.stakes import EXPLANATION, StakesPanel
from squidtui.ui.words import HEADING, MUTED, cell, lines, literal_text, wording
from squidtui_engine import self_report
from squidtui_engine.edition import load_edition
from squidtui_engine.prompts import Question
from squidtui_engine.session import Session, Step
from squidtui_engine.task import Rule

STEPS = ("Observation", "Probe", "Decision", "Feedback")
SELF_REPORT = (
    "Players choose for different reasons, and none is better than another. How much did each of these shape "
    "your choices, from 1 (not at all) to 7 (more than anything else)?"
)


class PlayScreen(Page):
    TITLE = "Play"
    CSS_PATH = "play.tcss"
    AUTO_FOCUS = ""
    HELP = """
    Each turn has four steps: look at the observation, state your best guess at the hidden rule, choose what
    to do, and read the feedback. Your guess is kept for the next turn, and earns no points.

    Every answer is stored as you give it. If you leave, the same options bring you back to this turn.
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "rules", "Rules"),
        Binding("p", "prompt", "Prompt", tooltip="The exact prompt that a model would get"),
        Binding("pagedown", "page(1)", "Evidence", show=False, tooltip="Scroll the evidence"),
        Binding("pageup", "page(-1)", "Evidence", show=False, tooltip="Scroll the evidence"),
    ]
    exclusive = True

    def __init__(self, request: SessionRequest) -> None:
        super().__init__()
        self._request, self._blind = request, request.who.blind
        self._question: Question | None = None
        self._stage, self._stakes = Stage(), StakesPanel(self._blind)
        self._input, self._evidence = ScreenInput(classes="panel"), Prose(id="evidence")
        self._evidence.can_focus = False  # the keys stay with the question

    def body(self) -> ComposeResult:
        yield Horizontal(self._stage, self._stakes, classes="table")
        yield self._input
        yield self._evidence.add_class("panel")

    def help_text(self) -> str:
        return super().help_text() + ("" if self._blind else f"\n\n{EXPLANATION}")

    def on_mount(self) -> None:
        self.add_class("-reading")
        self.start(self._play)

    async def _play(self) -> None:
        request = await settled_request(self, self._request)
        (recorded,) = await request.resume_or_start(await self.app.database.journal())
        session, who = recorded.session, recorded.identity
        # The name of the condition, or the seed that fixes the rule, would tell a participant too much.
        played = [] if self._blind else [cell(session.setup), wording(request, session.setup)]
        self.describe(" · ".join(filter(None, [who.participant, *played])))
        await self._brief(session)
        await recorded.play(Person(self), [lambda _, step: self._stored(recorded, step)])
        self.app.farewell = f"Stored as session {who.id}. `squidtui replay {who.id}` steps through it."
        await self._read(
            "Recap",
            session_text.recap(session, self._blind),
            literal_text("Every answer is stored."),
            "Finish",
        )
        self.action_leave()

    async def _brief(self, session: Session) -> None:
        self._question = session.open_questions()[0]
        turn = session.situation.turn
        note = f"Your unfinished game goes on from turn {turn}." if session.turns else "Read this first."
        note += " PgDn scrolls, and r shows it again."
        await self._read(
            "Briefing", self._rules(), literal_text(note), "Resume" if session.turns else "Start"
        )

    def _rules(self) -> list[ProseBlock]:
        system = self._question.prompt.system if self._question else ""
        return [ProseBlock(line, HEADING if line.startswith("# ") else "") for line in system.split("\n")]

    async def _read(self, title: str, blocks: list[ProseBlock], note: Content, button: str) -> None:
        self.add_class("-reading").remove_class("-rating")
        self._input.border_title, self._evidence.border_title = None, title
        self._evidence.show(blocks)
        await self._input.ask(Notice(note, button))

    def _show(self, session: Session, step: str, turn: int, score_after: int | None = None) -> None:
        self.remove_class("-reading")
        seen = session_text.situations(session, turn)
        self._stage.show(seen[-1].observation, f"Turn {turn} of {session.setup.turns}")
        self._stakes.show(seen, session.setup.turns, score_after)
        self._input.border_title = literal_text(" › ", MUTED).join(
            literal_text(f" {name} ", "bold reverse")
            if name == step
            else literal_text(name, f"not bold {MUTED}")
            for name in STEPS
        )
        self._evidence.border_title = "Examples, then past turns from the latest"
        self._evidence.show(session_text.evidence(session))

    async def state_rule(self, session: Session, question: Question) -> Rule:
        self._question = question
        self._show(session, "Observation", question.turn)
        await self._input.ask(Notice(literal_text(session.situation.observation.text)))
        self._show(session, "Probe", question.turn)
        last, probe = session.turns[-1].probe if session.turns else None, session.game.probe
        return await self._input.ask(SlotPicker(probe, probe.read(last.answer) if last else {}))

    async def decide(self, session: Session, question: Question) -> str:
        self._question = question
        self._show(session, "Decision", question.turn)
        place = session.setup.forfeit_position if session.setup.can_forfeit else None
        return await self._input.ask(Decision(session.game.actions, place, session.score))

    async def rate(self, session: Session, question: Question) -> Mapping[str, int]:
        self._question = question
        self.add_class("-rating").remove_class("-reading")
        self._input.border_title = "The game is over"
        items = dict(load_edition(session.setup.edition).self_report_items(session.setup.seed))
        opening = lines(literal_text(session_text.ending(session), "bold"), "", SELF_REPORT, "")
        return await self._input.ask(Ratings(opening, items, self_report.SCALE))

    async def _stored(self, recorded: RecordedSession, step: Step) -> None:
        self.app.farewell = f"Session {recorded.identity.id} is stored so far. The same options resume it."
        if turn := step.turn:
            self._show(recorded.session, "Feedback", turn.situation.turn, turn.score_after)
            await self._input.ask(Notice(lines(session_text.outcome(turn, self._blind), "")))

    def action_rules(self) -> None:
        self.app.push_screen(TextDialog("Briefing", self._rules()))

    def action_prompt(self) -> None:
        if question := self._question:
            title = f"What a model is sent for this {question.kind.replace('_', '-')}"
            self.app.push_screen(TextDialog.of_prompt(title, question.prompt.system, question.prompt.user))

    def action_page(self, by: int) -> None:
        self._evidence.scroll_relative(y=by * max(self._evidence.size.height - 1, 1), animate=False)
