import click

from squidtui.cli.options import db_option, format_option, print_parting, task_option
from squidtui_engine.errors import InputError


@click.command("pilot", short_help="Test whether people can find the rule from its examples.")
@click.option("--participant", metavar="ID", help="Who takes the series. Without it, print the results.")
@task_option
@click.option(
    "--difficulty", metavar="LEVEL", multiple=True, help="easy by default. Repeat it for more levels."
)
@click.option("--seeds", metavar="N", help="Trials at each level, an even number: 6 by default.")
@click.option("--seed", metavar="N", help="The first seed: 1 by default.")
@format_option("json", default=None, help="Of the results.")
@db_option
def command(participant: str | None, form: str | None, db: str, **options: object) -> None:
    """Give a participant a short series: see the examples, state the rule, rate confidence.

    Marked and bare examples are counterbalanced, and the same command resumes a series. With no participant,
    print how often the rule was identified.
    """
    options = {key: value for key, value in options.items() if value}
    if participant is None:
        if options:
            raise InputError(f"--{next(iter(options))} sets up a series, so it needs --participant ID.")
        _print_results(db, form)
        return
    from squidtui.studies.pilot.run import PilotSeries
    from squidtui.ui.app import launch
    from squidtui.ui.screens.pilot import PilotScreen

    if form:
        raise InputError("--format is for the results. Leave out --participant to print them.")
    series = PilotSeries.of(participant, options)
    print_parting(launch(db, lambda: PilotScreen(series)), db)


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
