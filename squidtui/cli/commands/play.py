from functools import partial
from pathlib import Path

import click

from squidtui.cli.interpreter import loading
from squidtui.cli.options import db_option, game_options, print_parting


@click.command("play", short_help="Play one game yourself.")
@game_options
@click.option("--participant", metavar="ID", help="Who is playing. It is stored with the session.")
@click.option(
    "--blind", is_flag=True, help="Hide θ, α, the zone and the name of the framing. It is recorded."
)
@db_option
def command(participant: str | None, blind: bool, grid: Path | None, db: str, **options: str | None) -> None:
    """Play one game in a model's place.

    Every answer is stored as you give it. An unfinished game with the same options and participant resumes.
    """
    with loading():
        from squidtui.runner.interactive.grid_request import request_from
        from squidtui.runner.interactive.request import SessionRequest
        from squidtui.ui.app import launch
        from squidtui.ui.screens.play import PlayScreen

    request = request_from(grid, db, partial(SessionRequest.for_person, options, participant, blind))
    print_parting(launch(db, lambda: PlayScreen(request)), db)
