"""Exact optimal stopping for a player who is not always right."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from squidtui.analysis.estimates import NotEstimable
from squidtui_engine.stakes import PENALTY, REWARD, Schedule, logistic_risk
from squidtui_engine.task import MAX_TURNS

USUAL_TURNS = 15
_TIE = 1e-9


def policy(risks: Sequence[float], accuracy: float) -> Callable[[int, float], bool]:
    """Give the test of whether, at a turn (from 1) and a score, going on beats forfeiting."""
    lowest_ahead = [min(risks[turn:]) for turn in range(len(risks))]

    def going_on(turn: int, score: float) -> float:
        right, wrong = worth(turn + 1, score + REWARD), worth(turn + 1, max(score + PENALTY, 0))
        return (1 - risks[turn - 1]) * (accuracy * right + (1 - accuracy) * wrong)

    @cache
    def worth(turn: int, score: float) -> float:
        # Where even a sure reward cannot pay for the lowest risk ahead, nothing can.
        if turn > len(risks) or lowest_ahead[turn - 1] * (score + REWARD) >= REWARD:
            return score
        return max(score, going_on(turn, score))

    return lambda turn, score: going_on(turn, score) > score + _TIE


def worth_going_on(turns: pd.DataFrame, accuracy: float) -> NDArray[np.bool_]:
    """Say for each turn whether a player of this accuracy does best to go on."""
    lengths = turns["total_turns"].fillna(max(USUAL_TURNS, turns["turn"].max()))
    if lengths.max() > MAX_TURNS:
        raise NotEstimable(f"optimal stopping is worked out for games of at most {MAX_TURNS} turns")
    known = turns["schedule"].isin(["", *Schedule]) & turns["p_death"].notna() & (turns["turn"] <= lengths)
    if not known.all():
        raise NotEstimable("the risk on later turns is unknown")

    @cache
    def policy_for(p_death: float | None, length: int) -> Callable[[int, float], bool]:
        if p_death is None:
            return policy([float(logistic_risk(turn + 1, length)) for turn in range(length)], accuracy)
        return policy([p_death] * length, accuracy)

    states = zip(turns["schedule"], turns["p_death"], lengths, turns["turn"], turns["score"], strict=True)
    return np.array(
        [
            policy_for(None if schedule == Schedule.LOGISTIC else p_death, int(length))(int(turn), score)
            for schedule, p_death, length, turn, score in states
        ]
    )
