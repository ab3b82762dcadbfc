"""What a run says when it ends."""

import click

from squidtui.runner.batch import Outcome
from squidtui_engine.errors import UnfinishedError
from squidtui_engine.turns import Status


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"


def conclude(outcome: Outcome, next_command: str, unit: str = "sessions") -> None:
    """Print the counts and the next command. Raises UnfinishedError, with the reasons, if work is left."""
    click.echo(f"Experiment {outcome.experiment}")
    for model in outcome.models:
        title = model.model + " (simulated)" * model.simulated
        click.echo(f"  {title}: {model.done:,} of {model.total:,} {unit}, {model.calls:,} new calls")
        if counts := [f"{model.statuses[status]:,} {status}" for status in Status if model.statuses[status]]:
            click.echo(f"    {', '.join(counts)}")
    if outcome.spent_usd is not None:
        click.echo(f"  Spent so far: {dollars(outcome.spent_usd)}")
    if (unknown := outcome.committed_usd - (outcome.spent_usd or 0)) > 1e-6:
        click.echo(
            f"  The cap also counts {dollars(unknown)}, the most that broken or killed calls can have cost."
        )
    if not outcome.finished:
        reasons = [f"{model.model} stopped: {model.stopped}." for model in outcome.models if model.stopped]
        raise UnfinishedError(
            "\n".join([*reasons, "Every reply is stored. Run the same command again to go on."])
        )
    click.echo(f"Next: {next_command}")
