import click

from squidtui.cli.options import db_option, text_width
from squidtui_engine.errors import InputError
from squidtui_engine.text import one_line


@click.command("exclude", short_help="Leave sessions out of every analysis, with a reason.")
@click.argument("sessions", metavar="[SESSION]...", nargs=-1)
@click.option("--experiment", metavar="NAME", help="This experiment's sessions.")
@click.option("--model", metavar="LABEL", help="This model's sessions.")
@click.option("--why", metavar="TEXT", help="The reason, which every analysis repeats.")
@click.option("--undo", is_flag=True, help="Bring them back.")
@db_option
def command(
    sessions: tuple[str, ...], experiment: str | None, model: str | None, why: str | None, undo: bool, db: str
) -> None:
    """Leave out the sessions or trials whose ids start with each SESSION, or all of an experiment or a model.

    Nothing is deleted: exports keep the rows, marked, and no run pays for them again. Excluding only some of
    a model's sessions makes its result exploratory.
    """
    if not sessions and experiment is None and model is None:
        raise InputError(
            "Name session ids, --experiment NAME or --model LABEL. `squidtui status` lists names."
        )
    if not undo and not one_line(why or ""):
        raise InputError('Give a reason, such as --why "wrong temperature". Every analysis repeats it.')

    from collections import Counter
    from textwrap import fill

    from squidtui.data.exclude import exclude
    from squidtui_db.store import Store

    Store.open(db).close()  # refuses a database that is not there
    with Store.open(db, create=True) as store:
        change = exclude(store, sessions, experiment, model, None if undo else why)
    if undo:
        click.echo(f"Brought back: {change.changed:,}")
    elif change.unchanged:
        click.echo(
            f"{change.unchanged:,} already excluded, and the reason stands. To change it, --undo first.",
            err=True,
        )
    left_out = Counter[tuple[str, str]]()
    for row in change.standing:
        click.echo(fill(str(row), text_width(), subsequent_indent="  "))
        left_out[row.experiment, row.model] += row.count
    if any(left_out[row.experiment, row.model] < row.of for row in change.standing):
        click.echo("A model with only some of its data excluded has an exploratory result.", err=True)
