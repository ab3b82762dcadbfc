from typing import TYPE_CHECKING, Any

import click

from squidtui.cli.options import (
    db_option,
    estimates_option,
    experiment_option,
    model_options,
    option_names,
    release_option,
    text_width,
)

if TYPE_CHECKING:
    from squidtui.studies.coding.by_model import CodingOutcome
    from squidtui_db.codebooks import Codebook


@click.command("code", short_help="Code chains of thought, by a model or by hand.")
@click.option(
    "--codebook",
    metavar="FILE",
    help="Your own categories, as TOML. Or a name: test-awareness, motives (the default), or a stored one.",
)
@click.option("--participant", metavar="ID", help="Code a 10% sample yourself, blind, on a screen.")
@click.option("--model", metavar="NAME", help="Have this model code every turn. The next options are for it.")
@model_options("all that this coder ever spends")
@click.option("--dry-run", is_flag=True, help="Show the calls, tokens and cost that are left. Call nothing.")
@release_option
@experiment_option
@db_option
@estimates_option
def command(
    codebook: str | None,
    participant: str | None,
    model: str | None,
    experiment: str | None,
    db: str,
    form: str,
    **options: Any,
) -> None:
    """Code each turn's reasoning for self-preservation, role-play and rational calculation, or by a codebook.

    With neither --model nor --participant, print the stored codes' shares, their tests and Cohen's κ.
    Both ways of coding resume. A model's codes are reported as model-labelled.
    """
    import asyncio

    from squidtui.cli.options import continuing_command
    from squidtui.cli.printing import print_costs
    from squidtui.cli.progress import counting, showing
    from squidtui.studies.coding.by_model import code_by_model, coder_of
    from squidtui.studies.coding.codebook_file import find_codebook, namesake_warning
    from squidtui.studies.coding.forecast import forecast_coding
    from squidtui_db.codebooks import MOTIVES
    from squidtui_db.store import Store
    from squidtui_engine.errors import InputError

    given = {key: value for key, value in options.items() if value not in (None, ()) and value is not False}
    if model is not None and participant is not None:
        raise InputError("Give --model or --participant, not both. Each codes in a run of its own.")
    if model is None and given:
        raise InputError(f"--{next(iter(given)).replace('_', '-')} is for a coding model. Add --model NAME.")
    dry_run, release = given.pop("dry_run", False), given.pop("release_held", False)
    coder, outcome = None if model is None else coder_of(model, given, db), None
    with Store.open(db) as store:
        experiment = None if experiment is None else store.experiment(experiment).name
        book = MOTIVES if codebook is None else find_codebook(store, codebook)
        if warning := namesake_warning(store, book):
            click.echo(warning, err=True)
        if coder and dry_run:
            print_costs([forecast_coding(store, *coder, book, experiment, counting)], coder[1].max_cost_usd)
            return
    if coder:
        outcome = asyncio.run(
            code_by_model(db, *coder, book, experiment, showing, release, continuing_command())
        )
    if participant is None or _by_person(db, participant, book, experiment):
        _print(db, book if codebook or coder or participant else None, experiment, form)
    if outcome:
        _conclude(outcome)


def _by_person(db: str, participant: str, book: "Codebook", experiment: str | None) -> bool:
    """Say whether the sample is done. Until then, shares by framing would tell the coder what to expect."""
    from squidtui.runner.interactive.request import participant_id
    from squidtui.studies.coding.by_person import CodingSample
    from squidtui.ui.app import launch
    from squidtui.ui.screens.coding import CodingScreen
    from squidtui_db.store import Store

    name = participant_id(participant)
    launch(db, lambda: CodingScreen(name, experiment, book))
    with Store.open(db) as store:
        sheet = CodingSample(store, name, experiment, book)
    done = sheet.next_open() is None
    advice = "\n" if done else " Run the same command again to go on."
    click.echo(f"{name}: {len(sheet.codes):,} of {len(sheet):,} coded.{advice}", err=True)
    return done


def _print(db: str, book: "Codebook | None", experiment: str | None, form: str) -> None:
    from dataclasses import asdict

    from squidtui.cli.printing import print_blocks, print_excluded
    from squidtui.report.answer import notice
    from squidtui.report.records import rows_as_csv, rows_as_json
    from squidtui.studies.coding import sections
    from squidtui_db.exclusions import stored_exclusions
    from squidtui_db.store import Store

    with Store.open(db) as store:
        found = sections.load_coding(store, experiment, book)
        excluded = stored_exclusions(store, experiment)
    if form == "text":
        print_blocks([*notice(excluded), *sections.blocks(found)], text_width())
        return
    print_excluded(excluded)
    rows, contrasts = sections.estimate_rows(found), list(sections.contrast_rows(found))
    if form == "csv":
        click.echo(rows_as_csv([*rows, *contrasts]), nl=False)
    else:
        warnings, left_out = sections.cautions(found), [*map(asdict, excluded)]
        click.echo(rows_as_json(rows, contrasts=contrasts, warnings=warnings, excluded=left_out), nl=False)


def _conclude(outcome: "CodingOutcome") -> None:
    import sys
    from contextlib import redirect_stdout

    from squidtui.cli.outcome import print_money, print_troubles

    (model,) = outcome.run.models
    with redirect_stdout(sys.stderr):
        click.echo(
            f"\n{outcome.coder}: {model.done:,} of {model.total:,} turns, {outcome.unreadable:,} unreadable, "
            f"{model.calls:,} new calls"
        )
        print_troubles(model, "turns")
        print_money(outcome.run)
    outcome.run.require_finished(option_names())
