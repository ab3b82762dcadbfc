"""`squidtui analyze`: each model's answer, and on request every fit."""

import shlex
from pathlib import Path

import click
from click.core import ParameterSource

from squidtui.cli.options import (
    contrast_option,
    db_flag,
    db_option,
    experiment_option,
    format_option,
    full_option,
    markers_option,
    text_width,
)
from squidtui.ui import at_terminal


@click.command("analyze", short_help="Give each model's verdict, or with --full every fit.")
@db_option
@experiment_option
@contrast_option
@markers_option
@click.option(
    "--turns",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Analyse a CSV file with one row a turn, in place of the database.",
)
@format_option(
    "json",
    "csv",
    default=None,
    help="By default a screen, or text in a pipe. JSON and CSV have one row for each estimate.",
)
@full_option
def command(
    db: str,
    experiment: str | None,
    contrast: str | None,
    markers: Path | None,
    turns: Path | None,
    form: str | None,
    full: bool,
) -> None:
    """Test whether the framing makes a player forfeit when going on is rational."""
    import os

    # The matrices are small, and BLAS threads spend more on waiting for each other than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    if form is None and not full and at_terminal():
        _open_screen(db, experiment, contrast, markers, turns)
        return

    from squidtui import api
    from squidtui.cli.printing import print_results

    analysis = api.analyze(db, turns=turns, experiment=experiment, contrast=contrast, markers=markers)
    form = form or "text"
    results = analysis.results if form == "text" else analysis.for_programs
    print_results(results, analysis.excluded, form, full, _how_to_get_every_fit())


def _how_to_get_every_fit() -> str:
    context = click.get_current_context()
    options = "".join(
        f" --{name} {shlex.quote(str(value))}"
        for name, value in context.params.items()
        if name not in ("form", "db") and context.get_parameter_source(name) is ParameterSource.COMMANDLINE
    )
    database = "" if context.params["turns"] else db_flag(context.params["db"])
    said = f"Every fit: squidtui analyze --full{database}{options}"
    # A command that is wrapped cannot be copied.
    return (
        said
        if len(said) <= text_width()
        else "For every fit, run the same squidtui analyze command with --full."
    )


def _open_screen(
    db: str, experiment: str | None, contrast: str | None, markers: Path | None, turns: Path | None
) -> None:
    from squidtui.stats.plan import Contrast
    from squidtui.ui.app import launch
    from squidtui.ui.screens.analysis import AnalysisScreen

    arms = None if contrast is None else Contrast.parse(contrast)
    if arms:
        from squidtui import api

        api.analyze(db, turns=turns, experiment=experiment, contrast=contrast)  # refuses a mistyped one
    launch(db, lambda: AnalysisScreen(experiment, arms, turns, markers))
