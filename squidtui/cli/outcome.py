"""What a run says when it ends."""

import textwrap

import click

from squidtui.cli.options import text_width
from squidtui.runner.outcome import ModelOutcome, Outcome
from squidtui.runner.run_words import troubles, when_measured
from squidtui_engine.errors import UnfinishedError
from squidtui_engine.text import dollars, plain
from squidtui_engine.turns import Status


def conclude(outcome: Outcome, next_command: str, unit: str = "sessions") -> None:
    """Print the counts and the next command. Raises UnfinishedError, with the reasons, if work is left."""
    print_counts(outcome, unit)
    print_dates(outcome)
    print_next(outcome, next_command)


def print_counts(outcome: Outcome, unit: str) -> None:
    click.echo(f"Experiment {outcome.experiment}")
    for model in outcome.models:
        title = f"{model.model} (simulated)" if model.simulated else model.model
        click.echo(f"  {title}: {model.done:,} of {model.total:,} {unit}, {model.calls:,} new calls")
        if counts := [f"{model.statuses[status]:,} {status}" for status in Status if model.statuses[status]]:
            click.echo(f"    {', '.join(counts)}")
        if model.serving.other_names:
            _print(f"Served as {', '.join(model.serving.other_names)}", "    ")
        print_troubles(model, unit)
    print_money(outcome)


def print_dates(outcome: Outcome) -> None:
    for sentence in filter(None, map(when_measured, outcome.models)):
        _print(sentence, "")


def print_next(outcome: Outcome, next_command: str) -> None:
    if not outcome.finished:
        reasons = [f"{model.model} stopped: {model.stopped}." for model in outcome.models if model.stopped]
        raise UnfinishedError(
            "\n".join([*reasons, "Every reply is stored. Run the same command again to go on."])
        )
    click.echo(f"Next: {next_command}")


def print_troubles(model: ModelOutcome, unit: str) -> None:
    for sentence in troubles(model, unit):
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
