"""Write docs/commands.md from the commands' own help."""

from pathlib import Path

import click

from squidtui.cli.main import main

PAGE = Path(__file__).with_name("commands.md")
HEAD = """\
# Commands

This page is made from `--help` by `make docs`. Results go to stdout, and progress and warnings to stderr.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 1 | Not finished. The message says how to go on |
| 2 | Bad usage or input. The message gives the fix |

For completion, add your shell's line to its start-up file:

```sh
eval "$(_SQUIDTUI_COMPLETE=bash_source squidtui)"    # bash
eval "$(_SQUIDTUI_COMPLETE=zsh_source squidtui)"     # zsh
_SQUIDTUI_COMPLETE=fish_source squidtui | source     # fish
```
"""


def contexts(command=main, name="squidtui", parent=None):
    """Give a context for each command and subcommand."""
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    yield context
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from contexts(command.get_command(context, child), child, context)


def page():
    return HEAD + "".join(f"\n## {each.command_path}\n\n```\n{each.get_help()}\n```\n" for each in contexts())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
