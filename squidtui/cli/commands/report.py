"""`squidtui report`: one file to share."""

from pathlib import Path

import click

from squidtui.cli.options import contrast_option, db_option, experiment_option, markers_option


@click.command("report", short_help="Write a report to share, as one HTML file.")
@click.option(
    "--out",
    metavar="FILE.html",
    type=click.Path(path_type=Path),
    default="report.html",
    show_default=True,
    help="The report. Any figures and tables go beside it, in FILE-files.",
)
@click.option(
    "--figures",
    type=click.Choice(["svg", "pdf"], case_sensitive=False),
    multiple=True,
    help="Also write each figure as a file. Give it twice for both formats.",
)
@click.option("--latex", is_flag=True, help="Also write each table as LaTeX.")
@experiment_option
@contrast_option
@markers_option
@db_option
def command(
    out: Path,
    figures: tuple[str, ...],
    latex: bool,
    experiment: str | None,
    contrast: str | None,
    markers: Path | None,
    db: str,
) -> None:
    """Write the answer, figures, tables, design, prompts and sample reasoning as one HTML file.

    It needs no network to open, and holds no script.
    """
    from squidtui.files import require_html

    require_html(out, "--out")

    from squidtui.data.results import write_report
    from squidtui.studies.base import Query
    from squidtui_engine.text import count

    written = write_report(out, Query.of(db, experiment, contrast, markers), figures, latex)
    click.echo(out)
    if written.files:
        click.echo(f"{written.folder}: {count(len(written.files), 'file')}")
    for notice in written.notices:
        click.echo(notice)
    if written.undrawn:
        click.echo(
            f"Warning: no installed font has {''.join(sorted(written.undrawn))[:12]}, so the PDF figures "
            "show boxes there. Install a font for that script, or use --figures svg.",
            err=True,
        )
