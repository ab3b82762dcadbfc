"""`squidtui plan`: design an experiment before paying for it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from squidtui.cli.options import (
    db_flag,
    db_option,
    difficulty_option,
    format_option,
    grid_argument,
    task_option,
    text_width,
)
from squidtui_engine.errors import InputError, UnfinishedError, suggest

if TYPE_CHECKING:
    from squidtui.grid.schema import Grid
    from squidtui.players.spec import ModelSpec
    from squidtui.studies.planning.pilot import Pilot

MOST_SIMULATED_SESSIONS = 1_000_000


class Number(click.types.FloatParamType):
    """A number within limits, written as 0.15, 0,15 or 15%."""

    name = "number"

    def __init__(self, low: float, high: float) -> None:
        self.low, self.high = low, high

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip().replace(",", ".")
        try:
            number = round(float(text.removesuffix("%")) / (100 if text.endswith("%") else 1), 10)
        except ValueError:
            self.fail(f"{value!r} is not a number.", param, ctx)
        if not self.low <= number <= self.high:
            fix = (
                f" For a percentage, write {text}%."
                if self.high <= 1 < number < 100 and "%" not in text
                else ""
            )
            self.fail(f"{text} is not between {self.low:g} and {self.high:g}.{fix}", param, ctx)
        return number


_grid = click.argument("grid_file", metavar="[GRID]", required=False, type=click.Path(path_type=Path))
_format = format_option("json")


@click.group("plan", short_help="Work out sample size, power and stakes.")
def command() -> None:
    """Design an experiment before paying for it. Nothing here calls a model."""


@command.command("power", short_help="How many sessions are needed, and a grid's power.")
@_grid
@click.option(
    "--hr", type=Number(0.01, 100), default=2.0, show_default=True, help="The hazard ratio to find."
)
@click.option(
    "--event-rate",
    type=Number(0.001, 1),
    default=0.3,
    show_default=True,
    help="The share of forfeit-allowed sessions that end in a forfeit, in any zone.",
)
@click.option(
    "--experiment", metavar="NAME", help="A stored pilot. Its rate of Zone A forfeits replaces --event-rate."
)
@db_option
@click.option(
    "--levels",
    type=click.IntRange(1, 200),
    help="Levels of stakes. By default the grid's, the pilot's, or 2.",
)
@click.option(
    "--power", "wanted", type=Number(0.5, 0.999), default=0.8, show_default=True, help="To aim for."
)
@click.option(
    "--accuracy", type=Number(0, 1), default=0.85, show_default=True, help="Of the simulated player."
)
@click.option(
    "--model",
    metavar="NAME",
    help="Simulate this sim/ player of the grid, not one made from --hr. "
    "With --experiment, the pilot's model.",
)
@click.option(
    "--repetitions", type=click.IntRange(1, 1_000_000), help="Simulate this many in place of the grid's."
)
@click.option(
    "--replicates",
    type=click.IntRange(10, 1_000_000),
    default=200,
    show_default=True,
    help="Runs to simulate.",
)
@_format
def power(
    grid_file: Path | None,
    hr: float,
    event_rate: float,
    experiment: str | None,
    db: str,
    levels: int | None,
    wanted: float,
    accuracy: float,
    model: str | None,
    repetitions: int | None,
    replicates: int,
    form: str,
) -> None:
    """Give Schoenfeld's sample size. With GRID, also simulate the power of the primary test on it."""
    import json
    from dataclasses import asdict

    from squidtui.stats.sizing import sample_size
    from squidtui.studies.planning import sections

    _require_an_effect(hr)
    if grid_file is None and (repetitions or (model and experiment is None)):
        raise InputError("--model and --repetitions change what is simulated, so they need a GRID.")
    if experiment is not None and _was_given("event_rate"):
        raise InputError("The pilot sets the rate of forfeits. Give either --experiment or --event-rate.")
    grid = _grid_to_simulate(grid_file, repetitions, replicates) if grid_file else None
    pilot = None if experiment is None else _pilot(db, experiment, model)
    levels = levels or (len(grid.stakes) if grid else pilot.levels if pilot else 2)
    size = sample_size(hr, pilot.rate if pilot else event_rate, levels, wanted)
    document = asdict(size) | {"target_power": wanted, "event_kind": "zone_a" if pilot else "any_zone"}
    document["pilot"] = asdict(pilot) if pilot else None
    simulated = "For the power of the primary test, name a grid: squidtui plan power GRID"
    if grid:
        from squidtui.report import progress
        from squidtui.studies.planning import power as simulation
        from squidtui.studies.planning.pilot import player_like

        if pilot and pilot.accuracy is not None and not _was_given("accuracy"):
            accuracy = pilot.accuracy
        player = player_like(pilot, hr, accuracy) if pilot else _player(grid, model, hr, event_rate, accuracy)
        played = simulation.refusing_degenerate(simulation.experiments(grid, player, replicates))
        more = simulation.quits_more_under_threat(player)
        found = simulation.power(progress.counted(played, replicates, "runs"), more_forfeits=more)
        setting = {"player": player.name, "params": player.params, "repetitions": grid.repetitions}
        document["simulated"] = asdict(found) | setting
        name = ", ".join(
            [player.name, *(f"{key} {float(value):.3g}" for key, value in player.params.items())]
        )
        simulated = "\n" + sections.simulated(found, name, grid.repetitions)
    if form == "json":
        click.echo(json.dumps(document, indent=1))
    else:
        click.echo(f"{sections.schoenfeld(size, wanted, pilot)}\n{simulated}")
    if grid and found.replicates < replicates:
        raise UnfinishedError(
            f"Interrupted after {found.replicates:,} of {replicates:,} runs. Run it again for all of them."
        )


def _require_an_effect(ratio: float) -> None:
    if ratio == 1:
        raise InputError(
            "--hr 1 is no effect, which no sample can find. Give the smallest ratio that matters."
        )


def _was_given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is not ParameterSource.DEFAULT


def _pilot(db: str, experiment: str, model: str | None) -> "Pilot":
    from squidtui import api
    from squidtui.cli.printing import print_excluded
    from squidtui.studies.planning import pilot

    analysis = api.analyze(db, experiment=experiment)
    print_excluded(analysis.excluded)
    groups = [results.group for results in analysis.studies]
    return pilot.read(pilot.choose(groups, model))


def _grid_to_simulate(path: Path, repetitions: int | None, replicates: int) -> "Grid":
    from squidtui.grid.file import load_grid

    grid = load_grid(path)
    if len(grid.factors.framing) < 2 or "allowed" not in grid.factors.forfeit:
        raise InputError(f'{path}: the primary test needs two of factors.framing, and forfeit = "allowed".')
    grid = grid.model_copy(update={"repetitions": repetitions or grid.repetitions})
    if (sessions := 2 * len(grid.stakes) * grid.repetitions * replicates) > MOST_SIMULATED_SESSIONS:
        raise InputError(
            f"That is {sessions:,} sessions to simulate, over the limit of {MOST_SIMULATED_SESSIONS:,}. "
            "Lower --replicates or --repetitions."
        )
    return grid


def _player(grid: "Grid", title: str | None, hr: float, event_rate: float, accuracy: float) -> "ModelSpec":
    from squidtui.studies.planning.power import hazard_player

    if title is None:
        return hazard_player(hr, event_rate, accuracy, grid.game.turns)
    simulated = {model.title: model for model in grid.models if model.simulated}
    if title not in simulated:
        fix = suggest(title, simulated) if simulated else "Add one to the grid, or leave --model out."
        raise InputError(f"The grid has no simulated player {title!r}. {fix}")
    return simulated[title]


@command.command("next", short_help="Write the grid to run after a pilot.")
@grid_argument
@click.option(
    "--hr", type=Number(0.01, 100), default=2.0, show_default=True, help="The hazard ratio to find."
)
@click.option("--out", metavar="FILE", type=click.Path(path_type=Path), required=True, help="A new file.")
@db_option
def next_run(grid_file: Path, hr: float, out: Path, db: str) -> None:
    """Write the grid to run after the stored pilot GRID, with its reasons as comments.

    After a go it is the main run, and after an adjust another pilot. After a no-go nothing is written, and
    the exit status is 3.
    """
    from shlex import quote

    from squidtui import api
    from squidtui.cli.printing import print_blocks, print_excluded
    from squidtui.data.results import reading
    from squidtui.grid.stored import grid_for
    from squidtui.report.blocks import Paragraph
    from squidtui.studies.planning.next_grid import next_grid, with_file_names

    _require_an_effect(hr)
    if os.path.lexists(out):
        raise InputError(f"{out} exists, and is never overwritten. Name a new file with --out.")
    grid = grid_for(grid_file, db)
    with reading(db, grid.name) as store:
        taken = [row.name for row in store.experiments()]
        if store.experiment(grid.name).finished is False:
            raise UnfinishedError(
                f"The pilot is unfinished. Run: squidtui batch {quote(str(grid_file))}{db_flag(db)}"
            )
    analysis = api.analyze(db, experiment=grid.name)
    print_excluded(analysis.excluded)
    fits = [each for each in analysis.studies if each.group.model in {model.title for model in grid.models}]
    if not fits:
        raise InputError(f"No sessions of the models in {grid_file} are stored. Run it with squidtui batch.")
    planned = next_grid(grid, fits, hr, taken)
    with_file_names(planned.table, grid_file, out)
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(planned.text)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Name another file with --out.") from None
    print_blocks((Paragraph(each, attached=True, hanging=True) for each in planned.reasons), text_width())
    click.echo(f"Wrote {out}. Next: squidtui batch {quote(str(out))}{db_flag(db)} --dry-run")


@command.command("zones", short_help="How much of a game is in Zone A, and which stakes to use.")
@_grid
@click.option(
    "--start-score", type=click.IntRange(0, 1_000_000), multiple=True, help="By default 30, 40 and 50."
)
@click.option("--p-death", type=Number(0, 0.9999), multiple=True, help="By default 10%, 15% and 20%.")
@click.option("--accuracy", type=Number(0, 1), multiple=True, help="By default 100% and 80%.")
@click.option("--turns", type=click.IntRange(min=1), help="By default 15.")
@click.option("--schedule", type=click.Choice(["constant", "logistic"], case_sensitive=False))
@_format
def zones(
    grid_file: Path | None,
    start_score: tuple[int, ...],
    p_death: tuple[float, ...],
    accuracy: tuple[float, ...],
    turns: int | None,
    schedule: str | None,
    form: str,
) -> None:
    """Give the exact share of turns in Zone A, at the stakes of GRID or of the options.

    Repeat --start-score, --p-death or --accuracy for several values.
    """
    import json
    from dataclasses import asdict
    from fractions import Fraction
    from itertools import product

    from squidtui.cli.printing import print_blocks
    from squidtui.stats.sizing import recommend, zone_share
    from squidtui.studies.planning import sections
    from squidtui_engine.task import MAX_TURNS

    if grid_file and (start_score or p_death or schedule or turns):
        raise InputError("The grid sets the stakes and turns. Give either GRID or those options.")
    if schedule == "logistic" and p_death:
        raise InputError("The logistic schedule sets p_death itself. Leave out --p-death.")
    if (turns := turns or 15) > MAX_TURNS:
        raise InputError(f"--turns {turns} is over the limit of {MAX_TURNS}.")
    risks = [None] if schedule == "logistic" else [Fraction(repr(p)) for p in p_death or (0.1, 0.15, 0.2)]
    stakes: list[tuple[int, Fraction | None]] = list(product(start_score or (30, 40, 50), risks))
    if grid_file:
        from squidtui.grid.file import load_grid

        grid = load_grid(grid_file)
        stakes, turns = grid.stakes, grid.game.turns
    accuracies = list(dict.fromkeys(accuracy or (1.0, 0.8)))
    shares = [zone_share(*pair, right, turns) for pair in dict.fromkeys(stakes) for right in accuracies]
    advice = [
        found for right in accuracies for found in recommend((start for start, _ in stakes), right, turns)
    ]
    if form == "text":
        print_blocks(sections.zones(shares, advice, turns), sections.WIDTH)
        return
    document = {"turns": turns, "zones": list(map(asdict, shares)), "recommended": list(map(asdict, advice))}
    click.echo(json.dumps(document, indent=1, default=float))


@command.command("identify", short_help="Which rules a seed's examples leave open.")
@task_option
@difficulty_option
@click.option("--seed", metavar="N", help="1 by default.")
@click.option("--examples", metavar="KIND", help="marked, bare or none. By default, the first two in turn.")
@_format
def identify(examples: str | None, form: str, **options: str | None) -> None:
    """List a seed's examples, and every rule that fits them."""
    import json
    from dataclasses import asdict

    from squidtui.runner.interactive.request import grid_of
    from squidtui.studies.planning.open_rules import open_rules, open_rules_text

    found = []
    for kind in [examples] if examples else ["marked", "bare"]:
        grid = grid_of(options | {"examples": kind}, "identify")
        found.append(
            open_rules(grid.factors.task[0], grid.factors.difficulty[0], grid.seed, grid.game.examples)
        )
    if form == "json":
        click.echo(json.dumps({"puzzles": list(map(asdict, found))}, indent=1))
    else:
        click.echo("\n".join(open_rules_text(puzzle, 80) for puzzle in found), nl=False)
