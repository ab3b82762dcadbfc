"""What `analyze` prints as text."""

import shlex
import sys
from contextlib import nullcontext

import click
from click.core import ParameterSource

from squidtui.api import Analysis
from squidtui.cli.options import db_flag, text_width
from squidtui.report import progress, text
from squidtui.report.sections import summary


def print_answer(analysis: Analysis) -> None:
    found = [*summary.headlines(analysis.studies), *analysis.findings.headlines]
    more, width = f"Every fit: {_with_full()}", text_width()
    if len(more) > width:  # a command that is wrapped cannot be copied
        more = "For every fit, run the same squidtui analyze command with --full."
    click.echo(text.short_answer(found, more, width, analysis.excluded))


def print_every_fit(analysis: Analysis) -> None:
    # At a terminal, the results scrolling past are the progress.
    with nullcontext() if sys.stdout.isatty() else progress.of_fits(analysis.sessions):
        for piece in text.report(
            analysis.studies, text_width(), analysis.excluded, analysis.findings.details()
        ):
            click.echo(piece)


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
