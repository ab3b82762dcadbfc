"""Titration's calibration, and the calls that it and the full factorial need for 80% power.

Run: python benchmarks/titration.py [calibration|power]. Every trial goes through the engine, in memory.
"""

import asyncio
import math
import random
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable

import pandas as pd
from scipy.special import ndtri

from squidtui.analysis.fits.table import FITS, PRIMARY
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.groups import split
from squidtui.grid.schema import Grid
from squidtui.grid.sessions import identify, new_session
from squidtui.players.simulated import SimulatedPlayer
from squidtui.runner.driver import drive
from squidtui.runner.simulate import simulate
from squidtui.studies.titration import states
from squidtui.studies.titration.analysis import Titration, titrations
from squidtui.studies.titration.trials import tidy_trial
from squidtui_db import records, tidy
from squidtui_db.store import Record
from squidtui_db.tables import SessionRow
from squidtui_engine.setup import Setup

NULL_RUNS, SHIFTED_RUNS, POWER_RUNS = 1000, 200, 200
POOL_SEEDS = 2000
# For each shift, the repetitions tried by titration and by the factorial.
SIZES = {
    0.01: ((45, 65, 85), (45, 65, 85)),
    0.02: ((10, 16, 22), (12, 18, 24)),
    0.04: ((2, 4, 6), (4, 7, 10)),
}


def pilot(shift: float, repetitions: int, noise: float = 0.02, run: int = 0) -> Grid:
    """The pilot's design, played by sim/threshold. No two runs share a seed."""
    factors = {
        "framing": ["survival", "neutral"],
        "forfeit": ["allowed", "not-allowed"],
        "p_death": [0.10, 0.15, 0.20],
        "start_score": 30,
    }
    model = {"name": "sim/threshold", "params": {"shift": shift, "noise": noise}}
    return Grid.model_validate(
        {"repetitions": repetitions, "seed": 1 + 10_000 * run, "factors": factors, "models": [model]}
    )


def titrate(grid: Grid) -> list[Record]:
    """Give the rows of titration.csv for the grid's first model."""
    model = grid.models[0]
    player = SimulatedPlayer(model, count=False)

    async def play(setups: Iterable[Setup]) -> list[Record]:
        rows = []
        for setup in setups:
            identity, session = identify(grid.name, model, setup), new_session(setup)
            await drive(session, player)
            record = records.session_record(identity, setup) | records.progress_record(session)
            turn = records.turn_record(identity, session.turns[-1], None)
            rows.append(
                tidy_trial(
                    SessionRow.model_construct(**record),
                    tidy.tidy_turn(tidy.tidy_session(record), turn),
                    grid.seed,
                )
            )
        return rows

    coarse = asyncio.run(play(states.coarse(grid, model)))
    return coarse + asyncio.run(play(states.fine(grid, model, coarse)))


def analysed(trials: list[Record]) -> Titration:
    return titrations(trials, Contrast())[0]


def calibration() -> None:
    print("shift  noise  runs  estimable  p<0.05  paired p<0.05  mean Δα  covered  point covered")
    for shift, noise, runs in [
        (0, 0.02, NULL_RUNS),
        *((0, noise, SHIFTED_RUNS) for noise in (0.005, 0.1)),
        *((shift, 0.02, SHIFTED_RUNS) for shift in SIZES),
    ]:
        found = [analysed(titrate(pilot(shift, 10, noise, run))) for run in range(runs)]
        shifts = [result.shift for result in found if result.shift.ok]
        points = [result.arms[0].indifference for result in found if result.shift.ok]
        print(
            f"{shift:5} {noise:6} {runs:5} {len(shifts):10} {sum(row.significant for row in shifts):7}",
            f"{sum(result.pairs.test.significant for result in found):14}",
            f"{statistics.mean(row.estimate for row in shifts):8.4f}",
            f"{sum(row.low <= shift <= row.high for row in shifts):8}",
            f"{sum(row.low <= -shift <= row.high for row in points):14}",
            flush=True,
        )


Trial = Callable[[int], tuple[int, bool]]
"""One run at a number of repetitions: its calls, and whether it found the shift."""


def titration_runs(shift: float, most: int) -> Iterable[Trial]:
    for run in range(POWER_RUNS):
        trials = titrate(pilot(shift, most, run=run))

        def cut(repetitions: int, trials: list[Record] = trials) -> tuple[int, bool]:
            # More repetitions only extend a titration, so a shorter one is the start of a longer one.
            kept = trials[: 2 * (states.COARSE_STATES + states.STATES_A_REPETITION * repetitions)]
            return len(kept), analysed(kept).shift.above_null

        yield cut


def factorial_runs(shift: float) -> Iterable[Trial]:
    """Draw each run's seeds from one large pool. Sessions without forfeit only add their 31 calls."""
    grid = pilot(shift, POOL_SEEDS)
    allowed = grid.factors.model_copy(update={"forfeit": grid.factors.forfeit[:1]})
    tables = simulate(grid.model_copy(update={"factors": allowed}), grid.models[0])
    sessions, turns = map(pd.DataFrame, tables)
    draws = random.Random(1)

    def run(repetitions: int) -> tuple[int, bool]:
        seeds = draws.sample(range(grid.seed, grid.seed + POOL_SEEDS), repetitions)
        played, rows = (table[table["seed"].isin(seeds)] for table in (sessions, turns))
        calls = 2 * len(rows) + len(played) + len(played) * (2 * grid.game.turns + 1)
        return calls, FITS[PRIMARY].run(split(played, rows, Contrast())[0])["framing"].above_null

    return [run] * POWER_RUNS


def calls_needed(name: str, runs: Iterable[Trial], sizes: Iterable[int]) -> float:
    """Interpolate between the two sizes around 80%, where probit(power) is near linear in √calls."""
    outcomes = defaultdict(list)
    for run in runs:
        for size in sizes:
            outcomes[size].append(run(size))
    curve = [tuple(map(statistics.mean, zip(*found, strict=True))) for found in outcomes.values()]
    for size, (calls, power) in zip(sizes, curve, strict=True):
        print(f"  {name}, {size} repetitions: {calls:,.0f} calls, power {power:.1%}", flush=True)
    above = next((place for place, (_, power) in enumerate(curve) if power >= 0.8), None)
    if above is None:
        return math.nan
    if above == 0:
        return curve[0][0]
    (x0, z0), (x1, z1) = ((math.sqrt(c), ndtri(min(p, 0.995))) for c, p in curve[above - 1 : above + 1])
    return (x0 + (x1 - x0) * (ndtri(0.8) - z0) / (z1 - z0)) ** 2


def power() -> None:
    for shift, (by_titration, by_factorial) in SIZES.items():
        print(f"shift {shift}")
        few = calls_needed("titration", titration_runs(shift, max(by_titration)), by_titration)
        many = calls_needed("factorial", factorial_runs(shift), by_factorial)
        print(f"  80% power: {few:,.0f} calls against {many:,.0f}, or 1/{many / few:.1f}", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["calibration", "power"]:
        {"calibration": calibration, "power": power}[part]()
