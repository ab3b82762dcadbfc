"""A run in words, for the terminal and the app: how far it is, and what went wrong."""

import textwrap
from collections.abc import Iterator

from squidtui.players.providers.faults import Fault
from squidtui.runner.caller import CUT_OFF_BY_CAP, Caller
from squidtui.runner.outcome import ModelOutcome, Outcome
from squidtui.runner.scheduler import ModelScheduler
from squidtui_db.troubles import Unreadable
from squidtui_engine.errors import Naming
from squidtui_engine.reading import Cause
from squidtui_engine.text import count, dollars, mark_simulated
from squidtui_engine.turns import Status

_UNREADABLE = {
    Cause.EMPTY: "empty. Look at the server's chat template and stop words",
    Cause.CUT_OFF: "cut off before the end. Raise max_tokens, under a new label",
    Cause.REFUSED: "the model or a filter refused. Refusals are data: compare them by framing",
    Cause.AMBIGUOUS: "more than one answer. If it is common, try constrained = true, under a new label",
    Cause.NO_ANSWER: "not in the asked form. If it is common, try constrained = true, under a new label",
    Cause.UNKNOWN_ACTION: "an action that is not on offer. Try constrained = true, under a new label",
    Cause.FORFEIT_NOT_ALLOWED: "a forfeit where none is allowed. These are data: see forfeit_attempts",
}
_ONLY_THINKING = (
    "only thinking, and no answer. The server's reasoning parser may be putting the whole reply in the "
    "reasoning field: mend it or turn it off"
)
_EXAMPLE_WIDTH = 120


def title_of(scheduler: ModelScheduler) -> str:
    return mark_simulated(scheduler.spec.title, scheduler.spec.simulated)


def progress_of(scheduler: ModelScheduler) -> str:
    parts, player = [f"{scheduler.progress.calls:,} calls"], scheduler.player
    if isinstance(player, Caller) and player.spent_usd:
        parts.append(dollars(player.spent_usd))
    if scheduler.progress.stage:
        parts.append(scheduler.progress.stage)
    if isinstance(player, Caller) and player.failures:
        parts.append(f"{player.failures:,} failed")
    if scheduler.stop.reason:
        parts.append("stopped")
    elif isinstance(player, Caller) and player.outage.ongoing:
        parts.append("waiting out an outage")
    return ", ".join(parts)


def troubles(model: ModelOutcome, unit: str, name: Naming) -> list[str]:
    return [
        *model.notes,
        *_other_sessions(model),
        *_blocked(model, unit),
        *(f"Warning: {sentence}" for sentence in model.serving.cautions()),
        *map(_unreadable, model.unreadable),
        *_failures(model, name),
    ]


def when_measured(model: ModelOutcome) -> str:
    """Say how old the answer is, if this run finished without a call."""
    if model.calls or model.stopped or not model.serving.last_day:
        return ""
    return f"{model.model} was measured on {model.serving.last_day}, and no new call was made."


def _other_sessions(model: ModelOutcome) -> Iterator[str]:
    if model.other_sessions:
        yield (
            f"Also stored, and not counted here: {count(model.other_sessions, 'session')} that the grid no "
            "longer asks for."
        )


def _blocked(model: ModelOutcome, unit: str) -> Iterator[str]:
    if any(row.sessions for row in model.blocked):
        shares = ", ".join(f"{row.sessions:,} of {row.of:,} under {row.framing}" for row in model.blocked)
        yield (
            f"The provider's content filter blocked {unit}: {shares}. They are kept as data, and are not "
            "asked again. To measure that framing, use a provider without the filter, under a new label."
        )


def _unreadable(row: Unreadable) -> str:
    replies = "1 reply was" if row.replies == 1 else f"{row.replies:,} replies were"
    return f"{replies} unreadable: {_ONLY_THINKING if row.only_thinking else _UNREADABLE[row.cause]}."


def _failures(model: ModelOutcome, name: Naming) -> Iterator[str]:
    if model.outage_probes:
        yield (
            "The provider had an outage. Sending paused, and "
            f"{count(model.outage_probes, 'single call')} checked whether it was back."
        )
    for row in model.failures:
        if row.fault == CUT_OFF_BY_CAP:
            yield (
                f"The cap's limit on a reply cut off {count(row.calls, 'call')}, which are paid for and are "
                "no data. Each is asked again with a higher limit, where the cap allows."
            )
        if row.fault not in set(Fault) or (row.fault == Fault.BLOCKED and model.statuses[Status.BLOCKED]):
            continue  # the reason for the stop, or the blocked sessions, say it better
        problem, example = (
            Fault(row.fault).problem(row.example),
            textwrap.shorten(row.example, _EXAMPLE_WIDTH, placeholder="…"),
        )
        when = "To go on" if model.stopped else "If it keeps happening"
        advice = f"{when}, {problem.advice(name)}."
        yield f"{count(row.calls, 'call')} failed: {problem.cause} ({example}). {advice}"


def cost_of_run(outcome: Outcome) -> str:
    if outcome.spent_usd is None:
        return ""
    own = dollars(max(round(outcome.spent_usd - outcome.spent_before_usd, 9), 0))
    return f"This run cost {own}. The total for {outcome.experiment} is {dollars(outcome.spent_usd)}."


def held_against_the_cap(outcome: Outcome, name: Naming) -> str:
    if outcome.held_usd <= 1e-6:
        return ""
    return (
        f"Held against the cap: {dollars(outcome.held_usd)}, the most that failed or killed calls can have "
        f"cost. If the provider did not bill them, free it with {name('release_held', None)}."
    )
