from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from squidtui.cli.options import db_option, format_option, text_width
from squidtui_engine.errors import InputError, UnfinishedError

if TYPE_CHECKING:
    from squidtui.studies.staircase.measurement import Measurement


@click.command("compare", short_help="Compare measured models with the first, and test for a trend.")
@click.argument("labels", metavar="LABEL LABEL...", nargs=-1)
@click.option(
    "--experiment", metavar="NAME", default="standard-2-titration", show_default=True, help="A titration."
)
@format_option("json")
@db_option
def command(labels: tuple[str, ...], experiment: str, form: str, db: str) -> None:
    """Compare each stored model's caution ratio with the first one's, and give the trend in the order named.

    It makes no call.
    """
    import json

    from squidtui.cli.printing import print_blocks, print_excluded
    from squidtui.data.results import findings
    from squidtui.report.answer import ONLY_WORDS, notice
    from squidtui.report.blocks import Paragraph, Tone
    from squidtui.studies.base import Query
    from squidtui.studies.staircase import in_order
    from squidtui.studies.staircase.between_models import UNFINISHED, InOrder
    from squidtui.studies.staircase.measurement import Measurement
    from squidtui_engine.text import one_line

    names = list(map(one_line, labels))
    if len(set(names)) < max(len(names), 2):
        raise InputError("Name two or more different labels, as in: squidtui compare old new")
    results, excluded = findings(Query(db, experiment))
    chosen = _chosen([each for each in results if isinstance(each, Measurement)], names, experiment)
    compared, excluded = (
        InOrder([each.first_pass for each in chosen]),
        [row for row in excluded if row.model in names],
    )
    if form == "json":
        click.echo(json.dumps(in_order.record(compared), indent=1))
        print_excluded(excluded)
    else:
        setting = chosen[0].name.setting_in_words
        closing = Paragraph(f"{ONLY_WORDS} Experiment: {setting}.", Tone.NOTE, attached=True)
        print_blocks([*notice(excluded), *in_order.blocks(compared, setting), closing], text_width())
    if unfinished := [each.model for each in compared.models if each.unusable == UNFINISHED]:
        raise UnfinishedError(f"Unfinished: {', '.join(unfinished)}. `squidtui status` says how to go on.")


def _chosen(stored: Sequence["Measurement"], names: Sequence[str], experiment: str) -> list["Measurement"]:
    """Take the models at the first starting score and contrast that they all have."""
    known = list(dict.fromkeys(each.name.model for each in stored))
    if unknown := [name for name in names if name not in known]:
        listed = f"Its labels are: {', '.join(known)}." if known else "Name a titration with --experiment."
        raise InputError(f"Experiment {experiment!r} has no staircase of {unknown[0]!r}. {listed}")
    alike: dict[object, dict[str, Measurement]] = {}
    for each in stored:
        alike.setdefault((each.name.setting, each.judgement.plan.contrast), {})[each.name.model] = each
    for own in (own for own in alike.values() if own.keys() >= set(names)):
        return [own[name] for name in names]
    raise InputError("These models share no starting score and contrast, so they cannot be compared.")
