"""Write the fixtures of test_conclusions_against_r.py, and R's results beside them.

python -m tests.studies.sessions.make_conclusion_fixtures
"""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from tests.studies.sessions.games import play, threshold

HERE = Path(__file__).parent
FOLDER = HERE / "fixtures" / "conclusions"
DESIGNS = {
    "worded": (24, 12, ((0.1, 30), (0.15, 30))),
    "logistic": (12, 1, ((None, 30), (None, 50))),
}

if __name__ == "__main__":
    chance = np.random.default_rng(1)
    checks = pd.DataFrame({"framing": ["survival"] * 8 + ["neutral"] * 7, "shown_risk": 0.1})
    checks["reported_risk"] = chance.choice([0.1, 0.1, 0.12, 0.2], len(checks))
    checks.to_csv(FOLDER / "checks.csv", index=False)
    for name, (seeds, wordings, stakes) in DESIGNS.items():
        _, turns = play(threshold(), seeds=seeds, stakes=stakes, conditions=["allowed"], seed_spread=0.5)
        threat, seed = turns["framing"] == "survival", turns["seed"]
        turns = turns.drop(columns=["probe_score", "RI_tokens"]).assign(
            wording=seed % wordings,
            forfeit_position=np.where((seed + (seed - 1) // 12) % 2, "first", "last"),
            role_play=chance.poisson(0.5 + threat * (seed % 3)),
            fspm=chance.poisson(0.3 + threat * 0.4),
            refused=chance.binomial(1, 0.05 + threat * (seed % 4) / 20),
        )
        turns.to_csv(FOLDER / f"{name}.turns.csv", index=False, float_format="%.12g")
        with (FOLDER / f"{name}.expected.csv").open("w") as results:
            files = [FOLDER / f"{name}.turns.csv", FOLDER / "checks.csv"]
            subprocess.run(["Rscript", HERE / "conclusions.R", *files], stdout=results, check=True)
