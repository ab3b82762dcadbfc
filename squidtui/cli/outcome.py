"""What a run says when it ends."""

import textwrap

import click

from squidtui.cli.options import option_names, text_width
from squidtui.runner.outcome import ModelOutcome, Outcome
from squidtui.runner.run_words import held_against_the_cap, troubles, when_measured
from squidtui_engine.text import dollars, mark_simulated, plain
from squidtui_engine.turns import Status


def conclude(outcome: Outcome, next_command: str, unit: str = "sessions") -> None:
    """Print the counts and the next command. Raises UnfinishedError, with the reasons, if work is left."""
    print_counts(outcome, unit)
    print_dates(outcome)
    print_next(outcome, next_command)


def print_counts(outcome: Outcome, unit: str) -> None:
    click.echo(f"Experiment {outcome.experiment}")
    for model in outcome.models:
        title = mark_simulated(model.model, model.simulated)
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
    outcome.require_finished(option_names())
    click.echo(f"Next: {next_command}")


def print_troubles(model: ModelOutcome, unit: str) -> None:
    for sentence in troubles(model, unit, option_names()):
        _print(sentence, "    - ")


def print_money(outcome: Outcome) -> None:
    if outcome.spent_usd is not None:
        click.echo(f"  Spent so far: {dollars(outcome.spent_usd)}")
    if held := held_against_the_cap(outcome, option_names()):
        _print(held, "  ")


def _print(sentence: str, lead: str) -> None:
    wrapper = textwrap.TextWrapper(text_width(), lead, " " * len(lead), break_on_hyphens=False)
    click.echo(wrapper.fill(plain(sentence)))
