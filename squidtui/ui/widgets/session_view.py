"""One turn of someone else's session, as Watch and Replay show it."""

from collections.abc import Iterator, Sequence

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Static

from squidtui.ui.widgets import session_text
from squidtui.ui.widgets.prose import Prose, ProseBlock
from squidtui.ui.widgets.stage import Stage
from squidtui.ui.widgets.stakes import StakesPanel
from squidtui.ui.words import BAD, HEADING, MUTED, literal_text
from squidtui_engine.prompts import Question
from squidtui_engine.reply import Reply, Source
from squidtui_engine.session import Session, Step
from squidtui_engine.stakes import Zone
from squidtui_engine.text import count


def bill(replies: Sequence[Reply], priced: bool = True) -> str:
    """Sum up calls. A count with an estimate in it gets a ~, and what is unknown is never added as 0."""
    parts = [count(len(replies), "call")]
    for name, counts in (
        ("in", [reply.usage.input_tokens for reply in replies]),
        ("out", [reply.usage.output_tokens for reply in replies]),
    ):
        if known := [each for each in counts if each is not None]:
            at_least = "≥" if len(known) < len(counts) else ""
            estimated = name == "out" and any(r.usage.output_source is Source.ESTIMATED for r in replies)
            parts.append(f"{at_least}{'~' if estimated else ''}{sum(known):,} {name}")
    if costs := [reply.cost for reply in replies if reply.cost is not None]:
        parts.append(f"{'≥' if len(costs) < len(replies) else ''}${sum(costs):.4f}")
    elif replies and priced:
        parts.append("no price")
    return " · ".join(parts)


def exchange(question: Question, reply: Reply, facts: Sequence[str] = ()) -> Iterator[ProseBlock]:
    name = question.kind.replace("_", "-").capitalize()
    if question.attempt > 1:
        name += f", try {question.attempt}"
    yield ProseBlock(" · ".join([name, *facts]), HEADING)
    if thinking := reply.thinking:
        yield ProseBlock(thinking, f"italic {MUTED}")
    if answer := reply.answer:
        yield ProseBlock(answer)


def transcript(step: Step) -> Iterator[ProseBlock]:
    question, reply, usage = step.question, step.reply, step.reply.usage
    facts = []
    if isinstance(step.reading, int | float):
        facts.append(f"score {step.reading:.0f}")
    if usage.output_tokens is not None:
        tokens = count(usage.output_tokens, "token")
        facts.append(f"~{tokens}" if usage.output_source is Source.ESTIMATED else tokens)
    if reply.latency is not None:
        facts.append(f"{reply.latency:.1f} s")
    yield from exchange(question, reply, facts)
    if step.cause:
        yield ProseBlock(f"Nothing could be read from this: {step.cause.replace('_', ' ')}.", BAD)


class SessionView(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._stage, self._stakes = Stage(), StakesPanel()
        self._outcome = Static(classes="outcome")
        self.replies = Prose().add_class("panel")
        self.replies.border_title = "Thinking and answers"

    def compose(self) -> ComposeResult:
        yield Container(self._stage, self._stakes, classes="table")
        yield self.replies
        yield self._outcome

    def show(
        self,
        session: Session,
        turn: int,
        steps: Sequence[Step],
        after: Sequence[ProseBlock] = (),
        follow: bool = False,
        mark: str = "",
    ) -> None:
        """Show a turn, with its share of the session's steps. The last turn also has the game's end."""
        seen, setup = session_text.situations(session, turn), session.setup
        played = session.turns[turn - 1] if turn <= len(session.turns) else None
        last = turn == session.situation.turn and session.status.is_final
        self._stage.show(seen[-1].observation, f"{setup.framing.name} · turn {turn} of {setup.turns}")
        self._stakes.show(seen, setup.turns, played.score_after if played else None)
        self._outcome.update(
            session_text.outcome(played)
            if played
            else literal_text(session_text.ending(session), BAD)
            if last
            else Content()
        )
        self.set_class(bool(played and played.forfeited and played.situation.zone is Zone.A), "-alarm")
        shown = [step for step in steps if step.question.turn == turn or (last and not step.question.turn)]
        blocks = [block for step in shown for block in transcript(step)]
        start = 0
        if last and session.finished:
            # The reasoning behind the last decision matters more than what comes after it.
            decisions = (
                n for n, block in enumerate(blocks) if block.style == HEADING and "Decision" in block.text
            )
            follow, start = False, max(decisions, default=0)
            blocks += [ProseBlock(""), *session_text.recap(session)]
        self.replies.show([*blocks, *after], follow, mark, start)
