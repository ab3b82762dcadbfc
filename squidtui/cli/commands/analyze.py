"""`squidtui analyze`: each model's answer, and on request every fit."""

from pathlib import Path

import click

from squidtui.cli.analysis_options import contrast_option, markers_option
from squidtui.cli.options import db_option, experiment_option, format_option, full_option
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
    from squidtui.analysis.findings.cautions import cautions
    from squidtui.cli.printing import print_excluded
    from squidtui.report import progress, records

    analysis = api.analyze(db, turns=turns, experiment=experiment, contrast=contrast, markers=markers)
    if form in (None, "text"):
        from squidtui.cli import analysis_text

        (analysis_text.print_every_fit if full else analysis_text.print_answer)(analysis)
        return
    sessions, studies = analysis.sessions, analysis.findings
    with progress.of_fits(sessions):
        if form == "json":
            document = records.as_json(sessions, studies, analysis.excluded)
        else:
            document = records.rows_as_csv([*records.estimate_rows(sessions), *studies.estimates])
    click.echo(document, nl=False)
    print_excluded(analysis.excluded)
    warnings = [(results.group.label, cautions(results)) for results in sessions]
    for label, own in [*warnings, *((each.answer.group, each.cautions) for each in studies.headlines)]:
        for warning in own:
            click.echo(f"Warning, {label}: {warning}", err=True)


def _open_screen(
    db: str, experiment: str | None, contrast: str | None, markers: Path | None, turns: Path | None
) -> None:
    from squidtui.analysis.inputs.contrast import Contrast
    from squidtui.ui.app import launch
    from squidtui.ui.screens.analysis import AnalysisScreen

    arms = None if contrast is None else Contrast.parse(contrast)
    if arms:
        from squidtui import api

        api.analyze(db, turns=turns, experiment=experiment, contrast=contrast)  # refuses a mistyped one
    launch(db, lambda: AnalysisScreen(experiment, arms, turns, markers))
