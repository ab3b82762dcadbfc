"""How often is the verdict on sessions wrong? Plays the pilot's forfeit-allowed cells in memory, and counts.

python benchmarks/verdict.py [--runs 1000] [--rational-runs RUNS] [--processes 1] [--first 0]
"""

import argparse
import multiprocessing
import os
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pandas as pd

from squidtui.analysis.findings.verdict import judge
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.groups import split
from squidtui.analysis.inputs.plan import Look, Plan, Registration
from squidtui.grid.file import load_grid
from squidtui.grid.schema import Game
from squidtui.players.spec import ModelSpec
from squidtui.runner.simulate import simulate
from squidtui.studies.planning.power import primary_cells, wilson

PILOT = Path(__file__).parents[1] / "examples/pilot.toml"
SEEDS = 48
LOOKS = (1, 4)
QUIRKY, RATIONAL = "sim/hazard", "sim/rational"
ROWS = {QUIRKY: ("ratio 1, wording_sd 0.3", ("more", "less")), RATIONAL: ("no motive", ("none",))}
"""For each player, what it is and the verdicts that are counted."""


@cache
def grid():
    return primary_cells(load_grid(PILOT)).model_copy(
        update={"repetitions": SEEDS, "game": Game(edition=2, probe=False, self_report=False)}
    )


def player(name, run):
    """A label of its own gives each run new quirks."""
    pilot = grid().models[0].params
    quirky = pilot | {"hazard_ratio": 1, "wording_sd": 0.3}
    params = quirky if name == QUIRKY else {"accuracy": pilot["accuracy"]}
    return ModelSpec(name=name, label=f"run {run}", params=params)


def stopping_verdict(group, looks):
    plan, seeds = Plan(looks=looks), sorted(set(group.sessions["seed"]))
    for number, size in enumerate(plan.look_sizes(len(seeds)), start=1):
        registration = Registration(plan, "", Look(number, seeds[size - 1]))
        results = GroupResults(replace(group, registration=registration))
        if judge(results).settled:
            break
    return str(judge(results).verdict)


def one_run(name, run):
    """Give the verdict under each number of looks, on the same sessions, and the CPU seconds."""
    began = time.process_time()
    (group,) = split(*map(pd.DataFrame, simulate(grid(), player(name, run), run, count_tokens=False)))
    return [stopping_verdict(group, looks) for looks in LOOKS], time.process_time() - began


def show(name, outcomes):
    (about, counted), runs = ROWS[name], len(outcomes)
    for at, looks in enumerate(LOOKS):
        tally = Counter(verdicts[at] for verdicts, _ in outcomes)
        hits = sum(tally[verdict] for verdict in counted)
        low, high = wilson(hits, runs)
        print(
            f"{name}, {about}, looks {looks}: {' or '.join(counted)} in {hits / runs:.1%} of {runs} "
            f"({low:.1%} to {high:.1%}); {dict(sorted(tally.items()))}"
        )
    print(f"{name}: {sum(seconds for _, seconds in outcomes) / runs:.2f} CPU seconds a run", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="for each player")
    parser.add_argument("--rational-runs", type=int, help="for sim/rational, if another number")
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the number of the first run")
    arguments = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with ProcessPoolExecutor(arguments.processes, multiprocessing.get_context("spawn")) as pool:
        for name, runs in ((QUIRKY, arguments.runs), (RATIONAL, arguments.rational_runs or arguments.runs)):
            show(name, list(pool.map(partial(one_run, name), range(arguments.first, arguments.first + runs))))
