"""Write docs/commands.md from the commands' own help."""

import re
from collections import Counter
from pathlib import Path

import click

from squidtui.cli.main import main

PAGE = Path(__file__).with_name("commands.md")
HEAD = """\
# Commands

`squidtui` alone opens [the app](app.md), and `squidtui --version` prints the version.
`squidtui COMMAND --help` explains every option. This page is made from that help by `make docs`.

Results go to stdout, and progress and warnings to stderr. The exit status is 0 when the work is done, 1 when
it is not finished, and 2 for bad usage or input.
"""
FOOT = """\
## Shell completion

Add your shell's line to its start-up file:

```sh
eval "$(_SQUIDTUI_COMPLETE=bash_source squidtui)"
eval "$(_SQUIDTUI_COMPLETE=zsh_source squidtui)"
_SQUIDTUI_COMPLETE=fish_source squidtui | source
```
"""
SHARED_BY = 3
"""An option is explained on the page if so many commands have it, with the same help."""
WIDTH = 100


def contexts(command=main, name="squidtui", parent=None):
    """Yield a context for each command and subcommand."""
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    yield context
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from contexts(command.get_command(context, child), child, context)


def options(context):
    return [each for each in context.command.params if isinstance(each, click.Option) and not each.hidden]


def spelling(option, context):
    """Return an option as it is typed, such as `--format text|json`."""
    typed = option.get_help_record(context)[0]
    return re.sub(r"[][]", "", typed).replace("INTEGER RANGE", "N")


def synopsis(context):
    words = [context.command_path, *context.command.collect_usage_pieces(context)[1:]]
    for option in options(context):
        words.append(spelling(option, context) if option.required else f"[{spelling(option, context)}]")
    lines = [words[0]]
    for word in words[1:]:
        if len(lines[-1]) + len(word) >= WIDTH:
            lines.append("   ")
        lines[-1] += f" {word}"
    return "\n".join(lines)


def entry(context):
    return f"# {context.command.get_short_help_str(limit=200)}\n{synopsis(context)}"


def shared_options(commands):
    uses = Counter((spelling(option, each), option.help) for each in commands for option in options(each))
    return [f"- `{typed}`: {text}" for (typed, text), count in uses.items() if text and count >= SHARED_BY]


def page():
    commands = [each for each in contexts() if not isinstance(each.command, click.Group)]
    listing = "\n\n".join(map(entry, commands))
    shared = "\n".join(shared_options(commands))
    return f"{HEAD}\n```sh\n{listing}\n```\n\n## Shared options\n\n{shared}\n\n{FOOT}"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
