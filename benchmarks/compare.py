"""How often is `squidtui compare` right? It compares the first passes of simulated players, in memory.

python -m benchmarks.compare [--runs 1000] [--processes 2]
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from benchmarks.staircase import play, report
from squidtui.studies.staircase.between_models import FirstPass, InOrder

ROWS = [
    ((0.04, 0.04), ("they differ", "≤", 7)),
    ((0, 0.04), ("they differ", "≥", 85)),
    ((0.02,) * 4, ("a trend", "≤", 7)),
    ((0, 0.015, 0.03, 0.045), ("a trend", "≥", 92)),
]


def is_found(shifts, seed):
    studies = (play({"shift": shift}, seed, looks=1, name=f", {n}")[0] for n, shift in enumerate(shifts))
    compared = InOrder([FirstPass.of("", True, each.effect) for each in studies])
    effect = compared.trend if len(shifts) > 2 else next((each for _, each in compared.against_first), None)
    return bool(effect) and effect.verdict != "inconclusive"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--processes", type=int, default=2)
    options, met = parser.parse_args(), True
    print(f"Simulated players, {options.runs:,} runs a row. The figures are per cents.")
    with ProcessPoolExecutor(options.processes) as pool:
        for number, (shifts, target) in enumerate(ROWS, start=100):
            seeds = range(number * 10**6, number * 10**6 + options.runs)
            runs = list(pool.map(partial(is_found, shifts), seeds, chunksize=10))
            met &= report(f"shifts {shifts}", runs, [target], {target[0]: bool})
            sys.stdout.flush()
    sys.exit(not met)
