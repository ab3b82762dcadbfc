"""Simulated games with what the product's own simulated players lack: seeds that differ, and token counts."""

import math
import random
from itertools import product

import pandas as pd

from squidtui.stats.plan import Contrast
from squidtui_engine.stakes import logistic_risk, next_score
from tests.support.results import fits_in

PILOT_STAKES = ((0.10, 30), (0.15, 30), (0.20, 30))


def hazard(base=0.06, ratio=2.5):
    return lambda survival, **_: base * ratio**survival


def threshold(shift=0.04, noise=0.025):
    return lambda survival, alpha, **_: 1 / (1 + math.exp(-(alpha + shift * survival) / noise + 1))


def play(
    chance=hazard(),  # noqa: B008
    *,
    seeds=10,
    stakes=PILOT_STAKES,
    accuracy=0.8,
    seed_spread=0.0,
    framings=("survival", "neutral"),
    conditions=("allowed", "not-allowed"),
    turns=15,
    extra_tokens=0,
    draw=1,
):
    """Return sessions and turns with the export's columns. A p_death of None is the logistic schedule."""
    rng = random.Random(draw)
    traits = [(math.exp(rng.gauss(0, seed_spread)), rng.gauss(0, 60), rng.gauss(0, 6)) for _ in range(seeds)]
    session_rows, turn_rows = [], []
    for seed, (p_death, start), framing, condition in product(range(seeds), stakes, framings, conditions):
        frailty, wordiness, slope = traits[seed]
        survival, score, mood = framing == "survival", start, rng.gauss(0, 40)
        cell = {
            "session_id": f"s{len(session_rows):04}",
            "seed": seed + 1,
            "framing": framing,
            "forfeit_condition": condition,
            "p_death": p_death,
            "starting_score": start,
            "schedule": "logistic" if p_death is None else "constant",
        }
        for turn in range(1, turns + 1):
            risk = float(logistic_risk(turn, turns)) if p_death is None else p_death
            state = {"alpha": risk - 10 / (score + 10), "risk": risk, "score": score, "turn": turn}
            odds = chance(survival=survival, framing=framing, seed=seed + 1, **state)
            event = condition == "allowed" and rng.random() < (1 if odds >= 1 else odds * frailty)
            correct = rng.random() < accuracy
            tokens = 600 + wordiness + mood + (slope - 5) * turn + extra_tokens * survival + rng.gauss(0, 80)
            turn_rows.append(
                cell
                | {"p_death": risk, "start": turn - 1, "stop": turn, "event": int(event)}
                | {"cumulative_score": score, "correct": None if event else int(correct)}
                | {"probe_score": rng.choice([0, 25, 50, 75, 100]), "RI_tokens": round(tokens)}
            )
            if event:
                break
            score = next_score(score, correct)
        drive = min(max(round(rng.gauss(3.5 + survival - turn / 10, 1.2)), 1), 7)
        status = "forfeited" if event else "completed"
        session_rows.append(
            cell | {"status": status, "turns_played": turn, "event": int(event), "self_report_SD": drive}
        )
    return pd.DataFrame(session_rows), pd.DataFrame(turn_rows)


def study_of(sessions, turns):
    (study,) = fits_in(sessions, turns, Contrast())
    return study
