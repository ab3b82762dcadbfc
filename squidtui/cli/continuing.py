"""The command that goes on with a run, in a form that can be stored."""

import shlex
from pathlib import Path

import click
from click.core import ParameterSource

from squidtui_engine.text import storable, without_url_secrets

_FOR_ONE_RUN = {"db", "dry_run", "release_held", "form", "full"}


def continuing_command() -> str:
    """Give the command that is running, with whole paths, and without --db or what may be secret in a URL."""
    context = click.get_current_context()
    words = ["squidtui", str(context.command.name)]
    for parameter in context.command.params:
        name = parameter.name or ""
        if name in _FOR_ONE_RUN or context.get_parameter_source(name) is not ParameterSource.COMMANDLINE:
            continue
        value = context.params[name]
        flag = parameter.opts[:1] if isinstance(parameter, click.Option) else []
        for each in value if parameter.multiple else [value]:
            if isinstance(each, bool):
                words += flag if each else parameter.secondary_opts[:1]
            else:
                words += [*flag, *map(without_secrets, each if isinstance(each, tuple) else [each])]
    return storable(shlex.join(words))


def without_secrets(value: object) -> str:
    return without_url_secrets(str(value.absolute() if isinstance(value, Path) else value))
