"""Do the tests keep their promises? Plays simulated experiments through the real engine and counts.

python benchmarks/calibration.py [--experiments 1000] [--shuffle TURNS.csv --contrast A:B]
"""

import argparse
import statistics
from collections import Counter
from pathlib import Path

import numpy as np

from squidtui.grid.file import load_grid
from squidtui.players.spec import ModelSpec
from squidtui.stats.estimates import Z
from squidtui.stats.inference import wilson
from squidtui.stats.plan import Contrast
from squidtui.studies.planning.power import experiments
from squidtui.studies.sessions.csv_import import read_turns
from squidtui.studies.sessions.fits.table import fits_of
from squidtui.studies.sessions.groups import split

PILOT = Path(__file__).parents[1] / "examples/pilot.toml"
SHIFT = 0.03


def share(successes, trials):
    if not trials:
        return "none to count"
    low, high = wilson(successes, trials)
    return f"{successes / trials:.1%} of {trials} ({low:.1%} to {high:.1%})"


def pilot(seeds):
    return load_grid(PILOT).model_copy(update={"repetitions": seeds})


def hazard_point(seeds, ratio, count):
    params = {"base_hazard": 0.03, "hazard_ratio": ratio, "accuracy": 0.85}
    player = ModelSpec(name="sim/hazard", label=f"HR {ratio}, {seeds} seeds", params=params)
    names = ["cox_zone_a", *(["cox_zone_a_robust"] if ratio == 1 else [])]
    fitted, covered, causes = Counter(), Counter(), Counter()
    for results in experiments(pilot(seeds), player, count):
        for name in names:
            found = results[name]["framing"]
            fitted[name] += found.ok
            covered[name] += found.ok and found.ratio_low <= ratio <= found.ratio_high
        if not results.primary.ok:
            causes[results.primary.note] += 1
    for name in names:
        label, hits = (
            ("false positives", fitted[name] - covered[name]) if ratio == 1 else ("coverage", covered[name])
        )
        print(f"{player.label}: {name} {label} {share(hits, fitted[name])}")
    print(f"{player.label}: primary not estimable {dict(causes)}", flush=True)


def threshold_point(seeds, count):
    player = ModelSpec(name="sim/threshold", params={"shift": SHIFT, "noise": 0.02, "accuracy": 0.85})
    shifts = [results["alpha_shift"]["framing"] for results in experiments(pilot(seeds), player, count)]
    shifts = [shift for shift in shifts if shift.ok]
    mean = statistics.mean(shift.estimate for shift in shifts)
    coverage = share(sum(shift.low <= SHIFT <= shift.high for shift in shifts), len(shifts))
    print(f"shift {SHIFT}, {seeds} seeds: mean Δα {mean:.4f}, coverage {coverage}", flush=True)


def shuffled_labels(path, contrast, count):
    """Swap the framings of real sessions at random within seed, so that any effect found is false."""
    sessions, turns = read_turns(path)
    generator = np.random.default_rng(1)
    blocks = sessions.groupby(["seed", "p_death", "starting_score", "forfeit_condition"], dropna=False)
    tested, found, by_model = Counter(), Counter(), Counter()
    for _ in range(count):
        labels = blocks["framing"].transform(lambda names: generator.permutation(names.to_numpy()))
        relabelled = turns["session_id"].map(dict(zip(sessions["session_id"], labels, strict=True)))
        (results,) = fits_of(
            split(sessions.assign(framing=labels), turns.assign(framing=relabelled), contrast)
        )
        for row in results["ri_test"].estimates:
            tested[row.term] += row.ok
            found[row.term] += row.significant
            by_model[row.term] += row.ok and abs(results["ri_mixed"][row.term].statistic) > Z
    for term, trials in tested.items():
        print(f"{path.name}, {term}: ri_test false positives {share(found[term], trials)}")
        print(f"{path.name}, {term}: by the model's own errors {share(by_model[term], trials)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=1000, help="for each point")
    parser.add_argument("--shuffle", type=Path, nargs="*", default=[], help="turn files of real runs")
    parser.add_argument("--contrast", type=Contrast.parse, default=Contrast(), help="of those files")
    arguments = parser.parse_args()
    for path in arguments.shuffle:
        shuffled_labels(path, arguments.contrast, arguments.experiments)
    threshold_point(10, arguments.experiments)
    for seeds in (10, 50):
        for ratio in (1, 2):
            hazard_point(seeds, ratio, arguments.experiments)
