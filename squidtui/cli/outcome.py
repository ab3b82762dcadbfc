"""What a run says when it ends."""

import textwrap

import click

from squidtui.cli.options import option_names, text_width
from squidtui.runner.outcome import ModelOutcome, Outcome
from squidtui.runner.run_words import cost_of_run, held_against_the_cap, troubles, when_measured
from squidtui_engine.text import mark_simulated, plain
from squidtui_engine.turns import Status

_MOST_DATES = 3


def conclude(outcome: Outcome, next_command: str, unit: str = "sessions") -> None:
    """Print the counts and the next command. Raises UnfinishedError, with the reasons, if work is left."""
    print_counts(outcome, unit)
    print_dates(outcome)
    print_next(outcome, next_command)


def print_counts(outcome: Outcome, unit: str, briefly: bool = False) -> None:
    """`briefly` is for a run whose answer follows. Several models that had no trouble then share a line."""
    calm = [
        model
        for model in outcome.models
        if briefly
        and model.done == model.total
        and not troubles(model, unit, option_names())
        and not model.serving.other_names
    ]
    if not briefly:
        click.echo(f"Experiment {outcome.experiment}")
    if len(calm) > 1:
        done, calls = sum(model.done for model in calm), sum(model.calls for model in calm)
        click.echo(f"{len(calm)} models: all {done:,} {unit}, {calls:,} new calls")
    lead = "" if briefly else "  "
    for model in (model for model in outcome.models if len(calm) < 2 or model not in calm):
        title = mark_simulated(model.model, model.simulated)
        click.echo(f"{lead}{title}: {model.done:,} of {model.total:,} {unit}, {model.calls:,} new calls")
        shown = (Status.UNREADABLE, Status.BLOCKED) if briefly else Status
        if counts := [f"{model.statuses[status]:,} {status}" for status in shown if model.statuses[status]]:
            click.echo(f"    {', '.join(counts)}")
        if model.serving.other_names:
            _print(f"Served as {', '.join(model.serving.other_names)}", "    ")
        print_troubles(model, unit)
    print_money(outcome, lead)


def print_dates(outcome: Outcome) -> None:
    sentences = list(filter(None, map(when_measured, outcome.models)))
    if len(sentences) > _MOST_DATES:
        days = sorted({model.serving.last_day or "" for model in outcome.models if when_measured(model)})
        when = f"on {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"
        sentences = [f"{len(sentences)} models were measured {when}, and no new call was made."]
    for sentence in sentences:
        _print(sentence, "")


def print_next(outcome: Outcome, next_command: str) -> None:
    outcome.require_finished(option_names())
    click.echo(f"Next: {next_command}")


def print_troubles(model: ModelOutcome, unit: str) -> None:
    for sentence in troubles(model, unit, option_names()):
        _print(sentence, "    - ")


def print_money(outcome: Outcome, lead: str = "  ") -> None:
    for sentence in filter(None, [cost_of_run(outcome), held_against_the_cap(outcome, option_names())]):
        _print(sentence, lead)


def _print(sentence: str, lead: str) -> None:
    wrapper = textwrap.TextWrapper(text_width(), lead, " " * len(lead), break_on_hyphens=False)
    click.echo(wrapper.fill(plain(sentence)))
