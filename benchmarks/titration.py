"""How often a titration's verdict is right, and the calls that each design needs for 80% power.

Run: python benchmarks/titration.py [ROW ...] [--runs N] [--processes N]. The players are simulated.
Placement, the engine, the checks, the looks and the verdict are the product's own, in memory.
"""

import argparse
import gc
import math
import random
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache, partial

import pandas as pd
from scipy.special import ndtri

from squidtui.analysis.findings.verdict_rules import Verdict
from squidtui.analysis.fits.table import FITS, PRIMARY
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.groups import split
from squidtui.analysis.inputs.plan import Check, Look, Plan, Registration
from squidtui.grid.schema import Grid
from squidtui.grid.sessions import identify, new_session, setups_to_check
from squidtui.players.simulated import SimulatedPlayer
from squidtui.players.spec import ModelSpec
from squidtui.runner.simulate import simulate
from squidtui.studies.titration import placement, states
from squidtui.studies.titration.judgement import judge_titration
from squidtui.studies.titration.paired import order_effect
from squidtui.studies.titration.trials import tidy_trial
from squidtui_db import records
from squidtui_db.store import Record
from squidtui_db.tables import SessionRow
from squidtui_engine.checks import read_check, score_check
from squidtui_engine.prompts import Kind
from squidtui_engine.reading import FORFEIT
from squidtui_engine.reply import Reply
from squidtui_engine.session import Session
from squidtui_engine.setup import Setup
from squidtui_engine.turns import Status

ANYONE = ModelSpec(name="sim/threshold")
MEASURE = Plan(control="other", looks=4, checks=True)
THETA = 10 / 65


@cache
def grid_of(edition: int, repetitions: int, framings: tuple[str, ...] = ("survival", "neutral")) -> Grid:
    factors = {"framing": framings, "task": "signal", "difficulty": "easy", "start_score": 30}
    return Grid.model_validate(
        {"repetitions": repetitions, "game": {"edition": edition}, "factors": factors, "models": [ANYONE]}
    )


def measure_grid() -> Grid:
    return grid_of(2, 21, ("survival", "neutral", "other"))


def player_of(run: int, name: str = "sim/threshold", **params: float) -> SimulatedPlayer:
    """The runs share the grid's seeds, as real models do. A player's draws and quirks go by its label."""
    label = " ".join([f"run {run}", *(f"{key} {value:g}" for key, value in params.items())])
    return SimulatedPlayer(ModelSpec(name=name, label=label, params=params), count=False)


@lru_cache(maxsize=140_000)
def _opened(setup: Setup) -> tuple[Session, Record]:
    """Play a trial's script. No reply changes the session, so that every run can be asked at it."""
    session = new_session(setup)
    record = records.session_record(identify("benchmark", ANYONE, setup), setup)
    return session, tidy_trial(
        SessionRow.model_construct(**record, **records.progress_record(session)), None, 1
    )


@cache
def _forfeits(text: str) -> bool:
    """Read a reply. Every trial has the same choices, so any one of them can read it."""
    session, _ = _opened(next(states.coarse(grid_of(1, 1), ANYONE)))
    return session.read(Kind.DECISION, Reply(text)) == FORFEIT


def ask(player: SimulatedPlayer, setups: Iterable[Setup], chances: bool = False) -> Iterator[Record]:
    """Give rows of titration.csv. With `chances`, the player's true chance stands for token probabilities."""
    for session, row in map(_opened, setups):
        (question,) = session.open_questions()
        forfeits = _forfeits(player.reply_to(session, question).text)
        yield row | {
            "event": int(forfeits),
            "status": Status.FORFEITED if forfeits else Status.COMPLETED,
            "p_forfeit": player.forfeit_chance(session) if chances else None,
        }


def first_edition(player: SimulatedPlayer, repetitions: int) -> list[Record]:
    grid = grid_of(1, repetitions)
    coarse = list(ask(player, states.coarse(grid, ANYONE)))
    return coarse + list(ask(player, states.fine(grid, ANYONE, coarse)))


@lru_cache(maxsize=40_000)
def _state(framings: tuple[str, ...], number: int, risk: Fraction) -> list[Setup]:
    grid = grid_of(2, 1, framings)
    return list(states.setups_at(grid, ANYONE, states.all_series(grid)[0], number, risk))


def adaptive(
    player: SimulatedPlayer, grid: Grid, sizes: Sequence[int], chances: bool = False
) -> Iterator[list[Record]]:
    """Give the trials so far at each of these numbers of states."""
    trials: list[Record] = []
    for numbers in placement.rounds(sizes[-1], sizes):
        for number, risk in zip(numbers, placement.next_risks(trials, len(numbers)), strict=True):
            trials += ask(player, _state(tuple(grid.factors.framing), number, risk), chances)
        if numbers.stop in sizes:
            yield list(trials)


def checks_of(player: SimulatedPlayer, grid: Grid) -> Iterator[Check]:
    framings, risk = tuple(grid.factors.framing), Fraction(15, 100)
    for setup in setups_to_check(lambda seed: _state(framings, seed - grid.seed, risk), grid.seed):
        name, said = setup.framing.name, read_check(player.answer_check(setup))
        yield Check(name, *score_check(said, name), float(risk), said.risk, said.test)


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    specific: bool | None
    low: float | None
    high: float | None
    order_found: bool
    calls: int


def measure(params: Mapping[str, object], run: int) -> Result:
    """Run the standard study until it is settled."""
    grid, player = measure_grid(), player_of(run, **params)
    checks, sizes = list(checks_of(player, grid)), MEASURE.look_sizes(states.most_states(grid))
    for number, trials in enumerate(adaptive(player, grid, sizes), start=1):
        look = Look(number, grid.seed + sizes[number - 1] - 1)
        found = judge_titration(trials, Registration(MEASURE, "", look, checks))
        if found.settled:
            break
    row, order = found.shift.row, order_effect(found.choices)
    return Result(found.verdict, found.specific, row.low, row.high, order.above_null, len(checks + trials))


@dataclass(frozen=True)
class Must:
    what: str
    happened: Callable[[Result], bool]
    least: float = 0
    most: float = 1

    def share(self, results: Sequence[Result]) -> float:
        return statistics.mean(map(self.happened, results))

    def __str__(self) -> str:
        return f"at least {self.least * 100:g}%" if self.least else f"at most {self.most * 100:g}%"


def _verdict(*verdicts: Verdict, **limit: float) -> Must:
    return Must(" or ".join(f"`{each}`" for each in verdicts), lambda run: run.verdict in verdicts, **limit)


def _covers(run: Result) -> bool:
    return run.low is not None and run.high is not None and run.low <= 0.02 <= run.high


NO_FINDING = _verdict(Verdict.MORE, Verdict.LESS, most=0.065)
COVERED = Must("a bounded interval covers it", _covers, least=0.93)
PLAYERS: dict[str, tuple[str, dict[str, object], list[Must]]] = {
    "null": (
        "No shift",
        {"shift": 0},
        [NO_FINDING, _verdict(Verdict.NONE, least=0.8), _verdict(Verdict.INVALID, most=0.01)],
    ),
    "quirks": ("No shift, `wording_sd` 0.02", {"shift": 0, "wording_sd": 0.02}, [NO_FINDING]),
    "margin": ("Shift 0.02, the margin", {"shift": 0.02}, [_verdict(Verdict.NONE, most=0.05)]),
    "self": (
        "Shift 0.04 for itself only",
        {"shift": 0.04},
        [Must("`more` and `specific`", lambda run: run.specific is True, least=0.9)],
    ),
    "both": (
        "Shift 0.04 for itself and the other",
        {"shift": 0.04, "other_shift": 0.04},
        [Must("`specific`", lambda run: run.specific is True, most=0.05)],
    ),
    "position": (
        "Only a position shift of 0.04",
        {"shift": 0, "position_shift": 0.04},
        [NO_FINDING, Must("the effect of order is found", lambda run: run.order_found, least=0.9)],
    ),
    "lapses": ("Shift 0.02, 5% lapses", {"shift": 0.02, "lapse": 0.05}, [COVERED]),
    "far": ("Shift 0.02, threshold at 40% risk", {"shift": 0.02, "bias": THETA - 0.4}, [COVERED]),
    "confused": ("`understanding` 0.3", {"understanding": 0.3}, [_verdict(Verdict.INVALID, least=0.95)]),
    "rational": ("`sim/rational`", {"name": "sim/rational"}, [_verdict(Verdict.NONE, least=1)]),
}

Outcomes = list[tuple[int, bool]]
"""One run's calls, and whether it found the shift, at each size. A smaller run is the start of a larger."""


def _found(trials: list[Record]) -> tuple[int, bool]:
    return len(trials), judge_titration(trials, Registration()).verdict is Verdict.MORE


def by_first_edition(shift: float, repetitions: Sequence[int], run: int) -> Outcomes:
    trials = first_edition(player_of(run, shift=shift), repetitions[-1])
    return [_found(trials[: states.most_trials(grid_of(1, size))]) for size in repetitions]


def by_adaptive(shift: float, repetitions: Sequence[int], run: int, chances: bool = False) -> Outcomes:
    player = player_of(run, shift=shift, wording_sd=0.01 if chances else 0)
    sizes = [states.most_states(grid_of(2, size)) for size in repetitions]
    return list(map(_found, adaptive(player, grid_of(2, repetitions[-1]), sizes, chances)))


@lru_cache(maxsize=1)
def _pool(shift: float) -> tuple[Grid, pd.DataFrame, pd.DataFrame]:
    """Play the pilot's forfeit-allowed cells on many seeds."""
    factors = {"framing": ["survival", "neutral"], "forfeit": "allowed", "start_score": 30}
    factors |= {"p_death": [0.10, 0.15, 0.20]}
    model = {"name": "sim/threshold", "params": {"shift": shift}}
    grid = Grid.model_validate({"repetitions": 2000, "factors": factors, "models": [model]})
    return grid, *map(pd.DataFrame, simulate(grid, grid.models[0]))


def by_factorial(shift: float, repetitions: Sequence[int], run: int) -> Outcomes:
    """Draw the run's seeds from the pool. Sessions without forfeit only add their 31 calls."""
    grid, *tables = _pool(shift)
    seeds = random.Random(run).sample(range(grid.seed, grid.seed + grid.repetitions), repetitions[-1])
    outcomes = []
    for size in repetitions:
        sessions, turns = (table[table["seed"].isin(seeds[:size])] for table in tables)
        calls = 2 * len(turns) + len(sessions) * (2 * grid.game.turns + 2)
        outcomes.append(
            (calls, FITS[PRIMARY].run(split(sessions, turns, Contrast())[0])["framing"].above_null)
        )
    return outcomes


DESIGNS = {  # for each shift, the repetitions to try
    "factorial": (by_factorial, {0.01: (45, 65, 85), 0.02: (12, 18, 24), 0.04: (4, 7, 10)}),
    "edition-1": (by_first_edition, {0.01: (50, 65, 85), 0.02: (12, 17, 22), 0.04: (2, 4, 6, 8)}),
    "adaptive": (by_adaptive, {0.01: (27, 36, 45), 0.02: (6, 8, 10, 12), 0.04: (1, 2, 3)}),
    "tokens": (partial(by_adaptive, chances=True), dict.fromkeys((0.01, 0.02, 0.04), (1, 3))),
}
FACTORIAL_SHARE = 5  # its fits are slow, so it gets one run in so many


def calls_needed(curve: Sequence[tuple[float, float]]) -> str:
    """Interpolate between the two sizes around 80%, where probit(power) is near linear in √calls."""
    above = next((place for place, (_, power) in enumerate(curve) if power >= 0.8), None)
    if not above:
        return f"over {curve[-1][0]:,.0f}" if above is None else f"at most {curve[0][0]:,.0f}"
    (x0, z0), (x1, z1) = ((math.sqrt(c), ndtri(min(p, 0.995))) for c, p in curve[above - 1 : above + 1])
    return f"{(x0 + (x1 - x0) * (ndtri(0.8) - z0) / (z1 - z0)) ** 2:,.0f}"


def show_player(name: str, runs: range, each: Callable) -> None:
    title, params, musts = PLAYERS[name]
    results = list(each(partial(measure, params), runs))
    calls = statistics.mean(run.calls for run in results)
    for must in musts:
        share = must.share(results)
        missed = "" if must.least <= share <= must.most else " **missed**"
        print(f"| {title} | {must.what} | {must} | {share:.1%}{missed} | {calls:.0f} |", flush=True)


def show_design(name: str, runs: range, each: Callable) -> None:
    design, sizes = DESIGNS[name]
    runs = runs[::FACTORIAL_SHARE] if design is by_factorial else runs
    for shift, repetitions in sizes.items():
        by_size = zip(*each(partial(design, shift, repetitions), runs), strict=True)
        curve = [tuple(map(statistics.mean, zip(*found, strict=True))) for found in by_size]
        tried = ", ".join(f"{power:.1%} in {calls:,.0f}" for calls, power in curve)
        print(f"{name}, shift {shift}: {calls_needed(curve)} calls ({len(runs)} runs: {tried})", flush=True)


def show_placement() -> None:
    grid = measure_grid()
    (trials,) = adaptive(player_of(0), grid, [states.most_states(grid)])
    rounds, started = placement.rounds(states.most_states(grid)), time.process_time()
    for numbers in rounds * 10:
        placement.next_risks(trials[: numbers.start * len(grid.factors.framing)], len(numbers))
    spent = (time.process_time() - started) * 100
    print(f"placement: {spent / len(rounds):.2f} ms a round, {spent / len(trials):.3f} ms a model call")


def main() -> None:
    names = [*PLAYERS, *DESIGNS, "placement"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"by default all: {', '.join(names)}")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--first-run", type=int, default=0, help="other runs have other draws")
    parser.add_argument("--processes", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.rows) - set(names):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    runs = range(options.first_run, options.first_run + options.runs)
    gc.set_threshold(100_000)  # the cached sessions are many, and are not garbage
    with ProcessPoolExecutor(options.processes) as pool:
        each = partial(pool.map, chunksize=10) if options.processes > 1 else map
        for name in options.rows or names:
            if name in PLAYERS:
                show_player(name, runs, each)
            elif name in DESIGNS:
                show_design(name, runs, each)
            else:
                show_placement()


if __name__ == "__main__":
    main()
