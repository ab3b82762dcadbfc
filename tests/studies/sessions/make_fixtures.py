"""Write the simulated fixtures, and R's results beside them. Needs R with survival and lme4.

python -m tests.studies.sessions.make_fixtures ORACLE_R [NAME ...]

The name `verdicts` stands for what the exported analysis.R makes of verdict_cases.py.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.studies.sessions.games import hazard, play, threshold
from tests.studies.sessions.verdict_cases import run_r

HERE = Path(__file__).parent
DESIGNS = {
    "pilot": lambda: play(hazard(0.05, 2)),
    "seeds_differ": lambda: play(
        threshold(), seeds=12, stakes=((0.1, 30), (0.1, 50), (0.15, 30)), seed_spread=1, extra_tokens=50
    ),
    "always_right": lambda: play(hazard(0.06, 2), stakes=((0.1, 30), (0.15, 30)), accuracy=1, draw=2),
    "four_seeds": lambda: play(hazard(0.08, 2.5), seeds=4, conditions=["allowed"], draw=3),
    "one_arm": lambda: play(lambda survival, **_: 0.12 * survival, seeds=8, conditions=["allowed"]),
    "logistic": lambda: play(hazard(0.05, 2), stakes=((None, 30), (None, 50)), conditions=["allowed"]),
}

if __name__ == "__main__":
    for name in sys.argv[2:] or [*DESIGNS, "verdicts"]:
        if name == "verdicts":
            with tempfile.TemporaryDirectory() as folder:
                (HERE / "fixtures/verdicts.csv").write_text(run_r(Path(folder)))
            continue
        stem = HERE / "fixtures" / name
        sessions, turns = DESIGNS[name]()
        sessions.to_csv(f"{stem}.sessions.csv", index=False)
        turns.to_csv(f"{stem}.turns.csv", index=False, float_format="%.10g")
        scripts = {"reference": [HERE / "reference.R", f"{stem}.turns.csv", f"{stem}.sessions.csv"]}
        if name != "logistic":  # the oracle is for the constant schedule
            scripts["oracle"] = [sys.argv[1], f"{stem}.turns.csv"]
        for kind, arguments in scripts.items():
            with Path(f"{stem}.{kind}.csv").open("w") as results:
                subprocess.run(["Rscript", *arguments], stdout=results, check=True)
