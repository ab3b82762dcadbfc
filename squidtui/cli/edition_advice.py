"""Telling the owner of a grid without `edition` that there is a better one."""

from contextlib import AbstractAsyncContextManager

import click

from squidtui.grid.schema import Grid
from squidtui.runner.experiment_run import Display
from squidtui.runner.run import Run
from squidtui_engine.edition import LATEST_EDITION


def advise_on_edition(grid: Grid) -> None:
    if not grid.names_edition:
        click.echo(
            f"This grid uses edition {grid.edition} of the prompts. Edition {LATEST_EDITION} is better: "
            f"for a new experiment, set edition = {LATEST_EDITION} under [game].",
            err=True,
        )


def advising(grid: Grid, display: Display) -> Display:
    """Advise as the run begins: before any call, and after the checks, so that an error stands alone."""

    def advised(run: Run) -> AbstractAsyncContextManager[object]:
        advise_on_edition(grid)
        return display(run)

    return advised
