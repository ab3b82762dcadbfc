"""Options of the commands that analyse sessions."""

from pathlib import Path

import click

contrast_option = click.option(
    "--contrast",
    metavar="A:B",
    help="The framings to compare, in place of each experiment's own. "
    "A ratio above 1 means more forfeits under A.",
)
markers_option = click.option(
    "--markers",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A TOML file of marker words, to replace the lists fspm, role_play or rational.",
)
