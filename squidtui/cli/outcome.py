"""What a run says when it ends."""

import textwrap
from collections.abc import Iterator

import click

from squidtui.cli.options import dollars, text_width
from squidtui.players.providers.faults import Fault
from squidtui.runner.outcome import ModelOutcome, Outcome
from squidtui_db.troubles import Unreadable
from squidtui_engine.errors import UnfinishedError
from squidtui_engine.reading import Cause
from squidtui_engine.served import changes_of_model
from squidtui_engine.text import count, plain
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


def conclude(outcome: Outcome, next_command: str, unit: str = "sessions") -> None:
    """Print the counts and the next command. Raises UnfinishedError, with the reasons, if work is left."""
    print_counts(outcome, unit)
    print_next(outcome, next_command)


def print_counts(outcome: Outcome, unit: str) -> None:
    click.echo(f"Experiment {outcome.experiment}")
    for model in outcome.models:
        title = f"{model.model} (simulated)" if model.simulated else model.model
        click.echo(f"  {title}: {model.done:,} of {model.total:,} {unit}, {model.calls:,} new calls")
        if counts := [f"{model.statuses[status]:,} {status}" for status in Status if model.statuses[status]]:
            click.echo(f"    {', '.join(counts)}")
        print_troubles(model, unit)
    print_money(outcome)


def print_next(outcome: Outcome, next_command: str) -> None:
    if not outcome.finished:
        reasons = [f"{model.model} stopped: {model.stopped}." for model in outcome.models if model.stopped]
        raise UnfinishedError(
            "\n".join([*reasons, "Every reply is stored. Run the same command again to go on."])
        )
    click.echo(f"Next: {next_command}")


def print_troubles(model: ModelOutcome, unit: str) -> None:
    changes = (f"Warning: {sentence}" for sentence in changes_of_model(model.served))
    for sentence in [
        *model.notes,
        *_blocked(model, unit),
        *changes,
        *map(_unreadable, model.unreadable),
        *_failures(model),
    ]:
        _print(sentence, "    - ")


def print_money(outcome: Outcome) -> None:
    if outcome.spent_usd is not None:
        click.echo(f"  Spent so far: {dollars(outcome.spent_usd)}")
    if outcome.held_usd > 1e-6:
        _print(
            f"Held against the cap: {dollars(outcome.held_usd)}, the most that failed or killed calls can "
            "have cost. If the provider did not bill them, free it with --release-held.",
            "  ",
        )


def _print(sentence: str, lead: str) -> None:
    wrapper = textwrap.TextWrapper(text_width(), lead, " " * len(lead), break_on_hyphens=False)
    click.echo(wrapper.fill(plain(sentence)))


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


def _failures(model: ModelOutcome) -> Iterator[str]:
    if model.outage_probes:
        yield (
            "The provider had an outage. Sending paused, and "
            f"{count(model.outage_probes, 'single call')} checked whether it was back."
        )
    for row in model.failures:
        if row.fault not in set(Fault) or (row.fault == Fault.BLOCKED and model.statuses[Status.BLOCKED]):
            continue  # the reason for the stop, or the blocked sessions, say it better
        fault, example = Fault(row.fault), textwrap.shorten(row.example, _EXAMPLE_WIDTH, placeholder="…")
        advice = f"To go on, {fault.advice}." if model.stopped else f"If it keeps happening, {fault.advice}."
        yield f"{count(row.calls, 'call')} failed: {fault.problem} ({example}). {advice}"
