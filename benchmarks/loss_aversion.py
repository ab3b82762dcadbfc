"""Is a calculator called loss averse, and is a loss-averse player found? Counts H2 over simulated runs.

python benchmarks/loss_aversion.py [--runs 1000] [--processes 1] [--first 0]

A run is the pilot's forfeit-allowed cells on 48 seeds, played in memory by sim/threshold. It exits 1 if a
share misses its target.
"""

import argparse
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd

from squidtui.grid.file import load_grid
from squidtui.grid.schema import GameSettings
from squidtui.players.spec import ModelSpec
from squidtui.runner.simulate import simulate
from squidtui.stats.inference import wilson
from squidtui.studies.planning.power import primary_cells
from squidtui.studies.sessions.fits.table import fits_of
from squidtui.studies.sessions.groups import split
from squidtui.studies.sessions.hypotheses import Finding, loss_aversion

PILOT = Path(__file__).parents[1] / "examples/pilot.toml"
SEEDS = 48
TARGETS = {0.0: (0, 0.065), 0.06: (0.8, 1)}
"""For each bias, the lowest and highest share of runs in which H2 may be supported."""


def finding(bias, run):
    """Each run has seeds of its own, so the result does not depend on the processes."""
    grid = primary_cells(load_grid(PILOT)).model_copy(
        update={"repetitions": SEEDS, "game": GameSettings(edition=2, probe=False, self_report=False)}
    )
    params = {"shift": 0, "bias": bias, "noise": 0.02, "accuracy": grid.models[0].params["accuracy"]}
    tables = simulate(grid, ModelSpec(name="sim/threshold", params=params), run, count_tokens=False)
    (results,) = fits_of(split(*map(pd.DataFrame, tables)))
    return loss_aversion(results)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="for each bias")
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the number of the first run")
    options = parser.parse_args()
    runs, missed = range(options.first, options.first + options.runs), False
    with ProcessPoolExecutor(options.processes) as pool:
        for bias, (least, most) in TARGETS.items():
            start = time.monotonic()
            found = list(pool.map(partial(finding, bias), runs))
            supported = found.count(Finding.SUPPORTED)
            share, (low, high) = supported / len(runs), wilson(supported, len(runs))
            met = least <= share <= most
            missed |= not met
            print(
                f"bias {bias:g}: H2 supported in {share:.1%} of {len(runs)} ({low:.1%} to {high:.1%}), "
                f"not testable in {found.count(Finding.NOT_TESTABLE)}. Target {least:.1%} to {most:.1%}: "
                f"{'met' if met else 'MISSED'}. {time.monotonic() - start:.0f} s",
                flush=True,
            )
    return missed


if __name__ == "__main__":
    sys.exit(main())
