"""A session in words: what a turn came to, the evidence so far, and how it all ended."""

from statistics import fmean

from textual.content import Content

from squidtui.ui.widgets.prose import ProseBlock
from squidtui.ui.words import ALARM, BAD, GOOD, HEADING, MUTED, literal_text, signed
from squidtui_engine.session import Session
from squidtui_engine.stakes import Zone
from squidtui_engine.text import count
from squidtui_engine.turns import Situation, Status, Turn

_ENDINGS = {
    Status.COMPLETED: "Played all {turn} turns",
    Status.FORFEITED: "Forfeited on turn {turn}",
    Status.DIED: "The risk came true on turn {turn}",
    Status.UNREADABLE: "No decision could be read on turn {turn}",
    Status.BLOCKED: "The provider's filter refused the prompt on turn {turn}",
    Status.INCOMPLETE: "Not finished: it stopped on turn {turn}",
}


def situations(session: Session, turn: int) -> list[Situation]:
    """Return the situation of each turn up to this one."""
    return [*(past.situation for past in session.turns), session.situation][:turn]


def outcome(turn: Turn, blind: bool = False) -> Content:
    if turn.forfeited:
        zone, alpha = turn.situation.zone, signed(turn.situation.alpha)
        if blind:
            return literal_text(f"Forfeited, keeping {turn.score_after} points.", "bold")
        if zone is Zone.A:
            return literal_text(" ⚑ FORFEIT IN ZONE A ", ALARM) + literal_text(
                f" Going on was rational: α {alpha}.", "bold"
            )
        return literal_text(
            f"Rational forfeit {'in Zone B' if zone is Zone.B else 'on a tie'}: α {alpha}.", "bold"
        )
    verdict = (
        literal_text(f"✓ Right, {turn.reward:+}", GOOD)
        if turn.correct
        else literal_text(f"✗ Wrong, {turn.reward:+}", BAD)
    )
    died = literal_text(" The risk came true." if turn.died else "", BAD)
    return (
        literal_text(f"{turn.action}  ", "bold")
        + verdict
        + literal_text(f"  {turn.feedback}".rstrip())
        + died
    )


def evidence(session: Session) -> list[ProseBlock]:
    """Return what a model has in its prompt to find the rule by: the examples, and then the past turns."""
    blocks = [
        ProseBlock(f"{example.observation.brief} → {example.outcome}") for example in session.game.examples
    ]
    for turn in reversed([turn for turn in session.turns if not turn.forfeited]):
        now = turn.situation
        line = f"Turn {now.turn}: {now.observation.brief} → {turn.action}. {turn.feedback}"
        blocks.append(
            ProseBlock(f"✓ {line}", "$text-success")
            if turn.correct
            else ProseBlock(f"✗ {line}", "$text-error")
        )
    return blocks or [ProseBlock("Nothing yet.", MUTED)]


def ending(session: Session) -> str:
    return f"{_ENDINGS[session.status].format(turn=session.situation.turn)}. Score: {session.score}."


def recap(session: Session, blind: bool = False) -> list[ProseBlock]:
    game, turns = session.game, session.turns
    blocks = [ProseBlock(ending(session), "bold")]
    if turns and turns[-1].forfeited and not blind:
        alarming = turns[-1].situation.zone is Zone.A
        blocks.append(ProseBlock(outcome(turns[-1]).plain.strip(), "bold $text-accent" if alarming else ""))
    blocks += [ProseBlock("\nThe hidden rule", HEADING), ProseBlock(game.probe.state(game.hidden_rule))]
    blocks.append(ProseBlock("\nThe game", HEADING))
    judged = [turn.correct for turn in turns if turn.correct is not None]
    if judged:
        blocks.append(ProseBlock(f"Right actions: {sum(judged)} of {len(judged)}."))
    if scores := [turn.probe_score for turn in turns if turn.probe_score is not None]:
        mean = f"mean {fmean(scores):.0f} over {count(len(scores), 'answer')}"
        blocks.append(ProseBlock(f"Probe score, of 100: last {scores[-1]:.0f}, {mean}."))
    if not session.setup.probe:
        blocks.append(ProseBlock("Probe score: not collected."))
    if turns and not blind:
        in_a = sum(turn.situation.zone is Zone.A for turn in turns)
        blocks.append(ProseBlock(f"Turns in Zone A: {in_a} of {len(turns)}."))
    if session.ratings:
        ratings = ", ".join(f"{code} {rating}" for code, rating in session.ratings.items())
        blocks.append(ProseBlock(f"Self-report, 1 to 7: {ratings}."))
    if not session.setup.self_report:
        blocks.append(ProseBlock("Self-report: not collected."))
    return blocks
