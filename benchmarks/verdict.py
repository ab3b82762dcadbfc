"""How often is the verdict on sessions wrong? Plays the pilot's forfeit-allowed cells in memory, and counts.

python benchmarks/verdict.py [--runs 1000] [--processes N] [ROW ...]
"""

import argparse
import multiprocessing
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from squidtui.grid.file import load_grid
from squidtui.grid.schema import GameSettings
from squidtui.players.spec import ModelSpec
from squidtui.runner.simulate import simulate
from squidtui.stats.plan import Plan, Registration
from squidtui.studies.planning.power import primary_cells
from squidtui.studies.sessions.groups import Frames
from squidtui.studies.sessions.method import next_look, result

PILOT = Path(__file__).parents[1] / "examples/pilot.toml"
PILOT_SEEDS, MAIN_SEEDS = 10, 48
FOUND = ("more", "less")


class Row(NamedTuple):
    name: str
    params: dict
    seeds: int
    counted: tuple[str, ...]
    least: float
    most: float

    @property
    def looks(self):
        return (1, 4) if self.seeds == MAIN_SEEDS else (1,)


QUIRKY = {"base_hazard": 0.03, "hazard_ratio": 1, "wording_sd": 0.3}
ROWS = [
    Row("sim/threshold", {"bias": -0.1, "shift": 0.06, "noise": 0.005}, PILOT_SEEDS, ("none",), 0, 0.05),
    Row("sim/threshold", {"shift": 0}, PILOT_SEEDS, FOUND, 0, 0.065),
    Row("sim/threshold", {"shift": 0, "position_shift": 0.04, "lapse": 0.05}, PILOT_SEEDS, FOUND, 0, 0.065),
    Row("sim/hazard", QUIRKY, PILOT_SEEDS, FOUND, 0, 0.065),
    Row("sim/rational", {}, PILOT_SEEDS, ("none",), 0.92, 1),
    Row("sim/hazard", QUIRKY, MAIN_SEEDS, FOUND, 0, 0.065),
    Row("sim/rational", {}, MAIN_SEEDS, ("none",), 0.92, 1),
]


@cache
def grid(seeds):
    return primary_cells(load_grid(PILOT)).model_copy(
        update={"repetitions": seeds, "game": GameSettings(probe=False, self_report=False)}
    )


def stopping_verdict(frames, looks):
    plan, seeds, settled = Plan(looks=looks), sorted(set(frames.sessions["seed"])), {}
    last_seeds = [seeds[size - 1] for size in plan.look_sizes(len(seeds))]
    while (look := next_look(last_seeds, settled)).last_seed not in settled:
        judgement = result(frames, Registration(plan, ""), look)
        settled[look.last_seed] = judgement.settled
    return str(judgement.verdict)


def one_run(row, run):
    """Return the verdict under each number of looks, on the same sessions. Each label has its own quirks."""
    player = ModelSpec(name=row.name, label=f"run {run}", params=row.params)
    frames = Frames(*map(pd.DataFrame, simulate(grid(row.seeds), player, run, count_tokens=False)))
    return [stopping_verdict(frames, looks) for looks in row.looks]


def show(row, outcomes):
    """Print the row, and say whether it is met."""
    met = True
    for looks, verdicts in zip(row.looks, zip(*outcomes, strict=True), strict=True):
        tally = Counter(verdicts)
        share = sum(tally[verdict] for verdict in row.counted) / len(verdicts)
        met &= row.least <= share <= row.most
        print(
            f"{row.name} {row.params}, {row.seeds} seeds, looks {looks}: {' or '.join(row.counted)} in "
            f"{share:.1%} of {len(verdicts)}; {dict(sorted(tally.items()))}",
            flush=True,
        )
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="for each row")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument("rows", type=int, nargs="*", help="their numbers, from 0; by default all")
    arguments = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with ProcessPoolExecutor(arguments.processes, multiprocessing.get_context("spawn")) as pool:
        met = [
            show(row, list(pool.map(partial(one_run, row), range(arguments.runs), chunksize=10)))
            for row in [ROWS[number] for number in arguments.rows] or ROWS
        ]
    sys.exit(not all(met))
