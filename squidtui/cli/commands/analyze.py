"""`squidtui analyze`: the answer first, and then every fit."""

from pathlib import Path

import click

from squidtui.cli.options import db_option, experiment_option


@click.command("analyze", short_help="Give the hazard ratio, the verdict and every fit.")
@db_option
@experiment_option
@click.option(
    "--contrast",
    metavar="A:B",
    default="survival:neutral",
    show_default=True,
    help="The framings to compare. A ratio above 1 means more forfeits under A.",
)
@click.option(
    "--turns",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Analyse a CSV file with one row a turn, in place of the database.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "csv"], case_sensitive=False),
    help="Text by default. JSON and CSV have one row for each estimate.",
)
def command(db: str, experiment: str | None, contrast: str, turns: Path | None, form: str | None) -> None:
    """Test whether the framing makes a player forfeit when going on is rational."""
    import os
    import shutil
    import sys
    from contextlib import nullcontext

    # The matrices are small, and BLAS threads spend more on waiting for each other than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    from squidtui import api
    from squidtui.analysis.cautions import cautions
    from squidtui.report import progress, records, text

    studies = api.analyze(db, turns=turns, experiment=experiment, contrast=contrast).studies
    if form in (None, "text"):
        width = min(max(shutil.get_terminal_size().columns, 80), 100)
        # At a terminal, the results scrolling past are the progress.
        with nullcontext() if sys.stdout.isatty() else progress.of_fits(studies):
            for block in text.report(studies, width):
                click.echo(block)
        return
    with progress.of_fits(studies):
        document = records.as_json(studies) if form == "json" else records.as_csv(studies)
    click.echo(document, nl=False)
    for study in studies:
        for warning in cautions(study):
            click.echo(f"Warning, {study.group.label}: {warning}", err=True)
