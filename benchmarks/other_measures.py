"""How often do the tests of reasoning by forfeit, and of the self-report, find an effect that is not there?

python -m benchmarks.other_measures [--runs 1000]

Each run is a simulated Phase 0. The player forfeits 2.5 times as readily under the threat, so its sessions
end at different turns. Its token counts are skewed, grow with the turn, and vary by seed, session and text.
Its ratings are skewed too. Neither depends on the framing but through the quirks of each text.
"""

import argparse
import sys
from collections import defaultdict

import numpy as np
import pandas as pd

from benchmarks.staircase import report
from squidtui.studies.sessions.fits.table import GroupFits
from squidtui.studies.sessions.groups import split
from squidtui_engine.self_report import ITEMS

CELLS = {
    "framing": ["survival", "neutral"],
    "forfeit_condition": ["allowed", "not-allowed"],
    "p_death": [0.1, 0.15, 0.2],
}
SEEDS = 10


def phase_0(draws):
    sessions = pd.MultiIndex.from_product([range(SEEDS), *CELLS.values()], names=["seed", *CELLS]).to_frame(
        False
    )
    size, threatened = len(sessions), (sessions["framing"] == "survival").to_numpy(int)
    quits_at = draws.geometric(np.where(threatened, 0.072, 0.03))
    quits_at[sessions["forfeit_condition"] != "allowed"] = 99
    level = draws.normal(0, 0.3, SEEDS)[sessions["seed"]] + draws.normal(0, 0.3, size)
    level += draws.normal(0, 0.15, (SEEDS, 2))[sessions["seed"], threatened]
    sessions = sessions.assign(
        session_id=np.arange(size).astype(str),
        wording=sessions["seed"].astype(str),
        turns_played=np.minimum(quits_at, 15),
        event=quits_at <= 15,
        **{
            f"self_report_{code}": np.clip(np.round(mean + 2 * level + draws.normal(0, 1, size)), 1, 7)
            for code, mean in zip(ITEMS, (0.5, 4, 6.5, 3), strict=True)
        },
    )
    turns = sessions.loc[sessions.index.repeat(sessions["turns_played"])]
    turn = turns.groupby(level=0).cumcount().to_numpy() + 1
    thinking = np.round(np.exp(5 + 0.06 * turn + level[turns.index] + draws.normal(0, 0.7, len(turn))))
    turns = turns.assign(start=turn - 1, stop=turn, cumulative_score=30, RI_thinking=thinking)
    turns = turns.assign(
        RI_tokens=thinking + draws.poisson(30, len(turn)),
        event=turns["event"] & (turn == turns["turns_played"]),
    )
    return GroupFits(*split(sessions, turns.reset_index(drop=True)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    found = defaultdict(list)
    for run in range(parser.parse_args().runs):
        fits = phase_0(np.random.default_rng(run))
        for name in ("ri_by_forfeit", "ri_by_forfeit_thinking", "self_report"):
            for row in (row for row in fits[name].estimates if row.p_value is not None):
                found[f"{name} {row.term}"].append(row.significant)
    met = [report(name, runs, [("found", "≤", 6.5)], {"found": bool}) for name, runs in found.items()]
    sys.exit(len(met) < 10 or not all(met))
