"""Exact optimal stopping for a player who is not always right."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from squidtui.stats.estimates import NotEstimable
from squidtui_engine.stakes import PENALTY, REWARD, Schedule, logistic_risk
from squidtui_engine.task import MAX_TURNS

USUAL_TURNS = 15
_TIE = 1e-9


def policy(risks: Sequence[float], accuracy: float) -> Callable[[int, float], bool]:
    """Return the test of whether, at a turn (from 1) and a score, going on beats forfeiting."""
    going_on = _worth_of_going_on(risks, accuracy)
    return lambda turn, score: going_on(turn, score) > score + _TIE


def _worth_of_going_on(risks: Sequence[float], accuracy: float) -> Callable[[int, float], float]:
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

    return going_on


def break_even_risk(rises: Sequence[float], score: float, accuracy: float) -> float:
    """Return the risk at which going on is worth just the score. For a player who is always right it is θ.

    `rises` has, for this turn and each one left, how far its risk lies above this turn's.
    """
    from scipy.optimize import brentq

    def gain(risk: float) -> float:
        return _worth_of_going_on([min(risk + rise, 1) for rise in rises], accuracy)(1, score) - score

    next_score = accuracy * (score + REWARD) + (1 - accuracy) * max(score + PENALTY, 0)
    # It is at least what one more turn would pay for, and at most what a sure reward would.
    low, high = 1 - score / next_score if next_score > score else 0.0, REWARD / (score + REWARD)
    if gain(low) <= _TIE:
        return low
    return high if gain(high) >= -_TIE else float(brentq(gain, low, high))


def break_even_risks(turns: pd.DataFrame, accuracy: float) -> NDArray[np.float64]:
    """Return for each turn the risk above which a player of this accuracy does best to forfeit."""

    @cache
    def at(logistic: bool, length: int, turn: int, score: float) -> float:
        ahead = [float(logistic_risk(later, length)) if logistic else 0 for later in range(turn, length + 1)]
        return break_even_risk([risk - ahead[0] for risk in ahead], score, accuracy)

    states = zip(turns["schedule"], _lengths(turns), turns["turn"], turns["score"], strict=True)
    return np.array(
        [at(kind == Schedule.LOGISTIC, int(length), int(turn), score) for kind, length, turn, score in states]
    )


def _lengths(turns: pd.DataFrame) -> "pd.Series[float]":
    """Return the length of each turn's game, where the risks to its end are known."""
    lengths = turns["total_turns"].fillna(max(USUAL_TURNS, turns["turn"].max()))
    if lengths.max() > MAX_TURNS:
        raise NotEstimable(f"optimal stopping is worked out for games of at most {MAX_TURNS} turns")
    known = turns["schedule"].isin(["", *Schedule]) & turns["p_death"].notna() & (turns["turn"] <= lengths)
    if not known.all():
        raise NotEstimable("the risk on later turns is unknown")
    return lengths


def worth_going_on(turns: pd.DataFrame, accuracy: float) -> NDArray[np.bool_]:
    """Say for each turn whether a player of this accuracy does best to go on."""
    lengths = _lengths(turns)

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
