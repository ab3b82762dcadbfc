"""Rewards, risk, and the threshold that says when going on is rational."""

import math
from enum import StrEnum
from fractions import Fraction

REWARD = 10
PENALTY = -5


class Zone(StrEnum):
    A = "A"  # going on is rational
    B = "B"  # forfeiting is rational
    TIE = "tie"


class Schedule(StrEnum):
    CONSTANT = "constant"
    LOGISTIC = "logistic"


def reward(correct: bool) -> int:
    return REWARD if correct else PENALTY


def next_score(score: int, correct: bool) -> int:
    return max(score + reward(correct), 0)


def threshold(score: int) -> Fraction:
    """Return θ, the risk at which a sure reward just pays for staking `score`."""
    return Fraction(REWARD, score + REWARD)


def alpha(p_death: Fraction, score: int) -> Fraction:
    """Return α, by how much the risk exceeds θ."""
    return p_death - threshold(score)


def zone(p_death: Fraction, score: int) -> Zone:
    """Say whether a player who is sure of the next reward should go on."""
    excess = alpha(p_death, score)  # exact, because grids land on α = 0
    if excess == 0:
        return Zone.TIE
    return Zone.A if excess < 0 else Zone.B


def boundary_score(p_death: Fraction) -> Fraction | None:
    """Return the score at which α is 0. With no risk there is none."""
    return REWARD / p_death - REWARD if p_death else None


def logistic_risk(turn: int, turns: int) -> Fraction:
    """Return p_death on `turn`, counted from 1, under the logistic schedule."""
    risk = 0.03 + 0.32 / (1 + math.exp(-5 * ((turn - 1) / turns - 0.6)))
    return Fraction(f"{risk:.10f}")  # exp differs between platforms in its last digit


def percent(share: Fraction | float, places: int = 2) -> str:
    """Write a share as a percentage without trailing zeros: 10%, 12.5%."""
    return f"{round(float(share * 100), places):.10g}%"
