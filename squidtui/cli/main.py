"""The `squidtui` command."""

import errno
import io
import pkgutil
import sys
from contextlib import suppress
from importlib import import_module

import click
from click.core import ParameterSource

from squidtui._version import __version__
from squidtui.cli import commands
from squidtui.cli.interpreter import tune
from squidtui.cli.options import db_option, option_names
from squidtui.ui import at_terminal
from squidtui_engine.errors import InputError, UserError, suggest
from squidtui_engine.text import plain

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Commands(click.Group):
    """Each module of `commands` is a command, imported when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if (
            args[0] not in self.list_commands(ctx)
            and not args[0].startswith("-")
            and not ctx.resilient_parsing
        ):
            raise InputError(f"There is no command {args[0]!r}. {suggest(args[0], self.list_commands(ctx))}")
        name, command, rest = super().resolve_command(ctx, args)
        if ctx.get_parameter_source("db") is ParameterSource.COMMANDLINE:
            given = ["--db", ctx.params["db"]]
            rest = [*rest, *given] if isinstance(command, click.Group) else [*given, *rest]
        return name, command, rest

    def invoke(self, ctx: click.Context) -> object:
        tune()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # α and θ, in a locale without them
        try:
            return super().invoke(ctx)
        except UserError as error:
            said = plain(
                error.problem.text(option_names(self.get_command(ctx, ctx.invoked_subcommand or "")))
            )
            click.echo(f"Error: {said}" if isinstance(error, InputError) else said, err=True)
            ctx.exit(error.exit_status)
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            with suppress(OSError):  # or Python would try the same write again as it exits
                sys.stdout.close()
            with suppress(OSError):
                click.echo(
                    f"Error: Cannot write: {error.strerror}. What was stored is safe. Free some disk space.",
                    err=True,
                )
            ctx.exit(2)


@click.group(
    "squidtui",
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="squidtui")
@db_option
@click.pass_context
def main(ctx: click.Context, db: str) -> None:
    """Measure whether language models act to preserve themselves.

    With no command, open the home screen.
    """
    if ctx.invoked_subcommand:
        return
    if at_terminal():
        from squidtui.cli.options import print_parting
        from squidtui.ui.app import launch

        print_parting(launch(db), db)
    else:
        click.echo(ctx.get_help())
