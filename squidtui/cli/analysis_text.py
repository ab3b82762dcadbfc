"""What `analyze` prints as text."""

import shlex
import sys
from contextlib import nullcontext
from typing import NamedTuple

import click
from click.core import ParameterSource

from squidtui.analysis.inputs.contrast import Contrast
from squidtui.api import Analysis
from squidtui.cli.options import db_flag, text_width
from squidtui.cli.printing import print_blocks
from squidtui.data import answers
from squidtui.report import progress, text
from squidtui.report.sections import summary
from squidtui.report.sections.excluded import notice
from squidtui_db.exclusions import stored_exclusions
from squidtui_db.store import Store


class Source(NamedTuple):
    db: str | None
    """None for a file of turns."""
    experiment: str | None
    contrast: Contrast | None


def print_answer(analysis: Analysis, source: Source) -> None:
    if source.db is None:
        found, excluded = summary.headlines(analysis.studies), analysis.excluded
    else:
        with Store.open(source.db, create=False) as store:
            found = answers.headlines(store, source.experiment, source.contrast, analysis.studies)
            excluded = stored_exclusions(store, source.experiment)
    more, width = f"Every fit: {_with_full()}", text_width()
    if len(more) > width:  # a command that is wrapped cannot be copied
        more = "For every fit, run the same squidtui analyze command with --full."
    click.echo(text.short_answer(found, more, width, excluded))


def print_every_fit(analysis: Analysis, source: Source) -> None:
    studies, excluded, width = [], analysis.excluded, text_width()
    if source.db is not None:
        with Store.open(source.db, create=False) as store:
            studies = list(answers.details_of_studies(store, source.experiment, source.contrast))
            excluded = stored_exclusions(store, source.experiment)
    if studies and all(results.group.is_empty for results in analysis.studies):
        print_blocks([*notice(excluded), *studies], width)
        return
    # At a terminal, the results scrolling past are the progress.
    with nullcontext() if sys.stdout.isatty() else progress.of_fits(analysis.studies):
        for piece in text.report(analysis.studies, width, excluded):
            click.echo(piece)
    if studies:
        click.echo()
        print_blocks(studies, width)


def _with_full() -> str:
    """Give the command that is running, with --full."""
    context = click.get_current_context()
    given = {
        name: value
        for name, value in context.params.items()
        if name not in ("form", "db") and context.get_parameter_source(name) is ParameterSource.COMMANDLINE
    }
    options = "".join(f" --{name} {shlex.quote(str(value))}" for name, value in given.items())
    return (
        f"squidtui analyze --full{'' if context.params['turns'] else db_flag(context.params['db'])}{options}"
    )
