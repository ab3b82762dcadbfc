from pathlib import Path

import click


@click.command("init", short_help="Write a commented grid to start from.")
@click.argument("file", type=click.Path(path_type=Path), default="grid.toml")
def command(file: Path) -> None:
    """Write a commented grid to FILE (grid.toml by default). It never overwrites one."""
    from importlib.resources import files
    from shlex import quote

    from squidtui_engine.errors import InputError

    try:
        with file.open("xb") as grid:
            grid.write((files("squidtui") / "grid" / "starter.toml").read_bytes())
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}. Name another file.") from None
    click.echo(f"Wrote {file}. It runs as it is, on a simulated player.")
    click.echo(f"Next: squidtui batch {quote(str(file))} --dry-run")
