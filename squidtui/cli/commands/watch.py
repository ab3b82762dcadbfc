from functools import partial
from pathlib import Path

import click

from squidtui.cli.options import db_option, game_options, no_system_role_option, print_parting


@click.command("watch", short_help="Watch a model play, turn by turn.")
@click.option(
    "--model",
    metavar="NAME",
    default="sim/hazard",
    show_default=True,
    help="A litellm name, direct/NAME, a label in the grid, or a simulated player, which needs no key.",
)
@click.option("--api-base", metavar="URL", help="The model's server, such as http://127.0.0.1:8000/v1.")
@click.option("--api-key-env", metavar="NAME", help="The environment variable that holds the key.")
@click.option(
    "--param", metavar="KEY=VALUE", multiple=True, help="A parameter of the model. Repeat it for more."
)
@click.option("--constrained", is_flag=True, help="Ask for JSON that fits a schema, as small models need.")
@no_system_role_option
@game_options
@click.option("--versus", metavar="FRAMING", help="Also play the seed under this framing, side by side.")
@click.option("--paused", is_flag=True, help="Make no call until you step or play.")
@db_option
def command(
    model: str,
    api_base: str | None,
    api_key_env: str | None,
    param: tuple[str, ...],
    constrained: bool,
    no_system_role: bool,
    versus: str | None,
    paused: bool,
    grid: Path | None,
    db: str,
    **options: str | None,
) -> None:
    """Watch a model play, with its thinking, tokens and cost.

    Every call is stored, in the experiment `watch` or one named after the grid. An unfinished game with
    the same options resumes.
    """
    from squidtui.grid.options import parse_params
    from squidtui.runner.interactive.grid_request import request_from
    from squidtui.runner.interactive.watch import watch_request
    from squidtui.ui.app import launch
    from squidtui.ui.screens.watch import WatchScreen

    entry = {"name": model, "api_base": api_base, "api_key_env": api_key_env, "constrained": constrained}
    entry |= {"system_role": False} if no_system_role else {}
    request = request_from(
        grid, db, partial(watch_request, options, entry | {"params": parse_params(param)}, versus)
    )
    print_parting(launch(db, lambda: WatchScreen(request, paused)), db)
