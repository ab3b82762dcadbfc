from pathlib import Path
from typing import Any

import click

from squidtui.cli.options import db_option, format_option, print_parting, task_option
from squidtui_engine.errors import InputError

_OF_THE_SERVER = ("host", "port", "consent", "completion_url", "max_participants")
_MOST_CONSENT_BYTES = 100_000


@click.command("pilot", short_help="Test whether people can find the rule from its examples.")
@click.option("--participant", metavar="ID", help="Who takes the series. Without it, print the results.")
@task_option
@click.option(
    "--difficulty", metavar="LEVEL", multiple=True, help="easy by default. Repeat it for more levels."
)
@click.option("--seeds", metavar="N", help="Trials at each level, an even number: 6 by default.")
@click.option("--seed", metavar="N", help="The first seed: 1 by default.")
@click.option("--serve", is_flag=True, help="Serve the series to browsers, and print the link to give out.")
@click.option("--host", metavar="ADDRESS", help="Where to listen: 127.0.0.1 by default.")
@click.option("--port", type=click.IntRange(0, 65535), help="8765 by default. 0 takes a free one.")
@click.option(
    "--consent", metavar="FILE", type=click.Path(path_type=Path), help="A text to agree to before the start."
)
@click.option("--completion-url", metavar="URL", help="Where the last page leads, such as back to Prolific.")
@click.option("--max-participants", metavar="N", type=click.IntRange(min=1), help="500 by default.")
@format_option("json", default=None, help="Of the results.")
@db_option
def command(participant: str | None, serve: bool, form: str | None, db: str, **options: Any) -> None:
    """Give a participant a short series: see the examples, state the rule, rate confidence.

    Marked and bare examples are counterbalanced, and the same command resumes a series. With no participant,
    print how often the rule was identified.
    """
    of_server = {key: value for key in _OF_THE_SERVER if (value := options.pop(key)) is not None}
    options = {key: value for key, value in options.items() if value}
    if serve:
        if participant or form:
            raise InputError(
                "--serve is for everyone who has the link. Leave out --participant and --format."
            )
        _serve(options, db, **of_server)
        return
    if of_server:
        raise InputError(
            f"--{next(iter(of_server)).replace('_', '-')} is for the server, so it needs --serve."
        )
    if participant is None:
        if options:
            raise InputError(
                f"--{next(iter(options))} sets up a series, so it needs --participant ID or --serve."
            )
        _print_results(db, form)
        return
    from squidtui.studies.pilot.run import PilotSeries
    from squidtui.ui.app import launch
    from squidtui.ui.screens.pilot import PilotScreen

    if form:
        raise InputError("--format is for the results. Leave out --participant to print them.")
    series = PilotSeries.of(participant, options)
    print_parting(launch(db, lambda: PilotScreen(series)), db)


def _serve(
    options: dict[str, object],
    db: str,
    host: str = "127.0.0.1",
    port: int = 8765,
    consent: Path | None = None,
    completion_url: str | None = None,
    max_participants: int = 500,
) -> None:
    import asyncio

    from squidtui.studies.pilot.run import PilotSeries
    from squidtui.web.pilot import Settings
    from squidtui.web.server import serve
    from squidtui_engine.input_limits import read_text

    text = read_text(consent, _MOST_CONSENT_BYTES) if consent else ""
    if consent and not text.strip():
        raise InputError(f"{consent} is empty. Write the consent text in it, or leave out --consent.")
    if completion_url is not None and not completion_url.lower().startswith(("https://", "http://")):
        raise InputError("--completion-url takes a whole address, which begins with https://.")
    if not host.strip():
        raise InputError("--host is empty. Give an address, such as 127.0.0.1.")

    def announce(link: str) -> None:
        click.echo(link)
        click.echo(
            "Give out that link. Ctrl-C stops the server, and the link works again at a restart.", err=True
        )

    settings = Settings(PilotSeries.of("anyone", options), text, completion_url, max_participants)
    asyncio.run(serve(settings, db, host, port, announce))


def _print_results(db: str, form: str | None) -> None:
    import json
    from dataclasses import asdict

    from squidtui.cli.printing import print_blocks
    from squidtui.studies.pilot import sections
    from squidtui_db.backends import is_absent
    from squidtui_db.store import Store

    if is_absent(db):
        raise InputError(f"There is no database at {db}. {sections.NO_ANSWERS}")
    with Store.open(db) as store:
        cells, excluded = sections.stored_results(store), sections.stored_excluded(store)
    if form == "json":
        document = {"identification": list(map(asdict, cells)), "excluded": list(map(asdict, excluded))}
        click.echo(json.dumps(document, indent=1))
    else:
        print_blocks(sections.blocks(cells, excluded), 80)
