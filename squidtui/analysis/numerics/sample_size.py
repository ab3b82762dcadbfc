"""Schoenfeld's sample size for a Cox test of two equal arms."""

import math
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist

from squidtui.analysis.estimates import LEVEL

EVENTS_FOR_EACH_COVARIATE = 10
COVARIATES = 2  # framing and score
POWER = 0.8


@dataclass(frozen=True)
class SampleSize:
    hazard_ratio: float
    event_rate: float
    levels: int
    events: int
    sessions: int  # with forfeit allowed
    per_cell: int


def sample_size(
    hazard_ratio: float, event_rate: float | Fraction, levels: int, power: float = POWER
) -> SampleSize:
    """Give the forfeits and sessions that find `hazard_ratio`, over 2 × `levels` forfeit-allowed cells."""
    # Three decimals, as in printed tables, so that the numbers match those worked out by hand.
    z = sum(round(NormalDist().inv_cdf(share), 3) for share in (1 - LEVEL / 2, power))
    events = max(math.ceil(4 * z**2 / math.log(hazard_ratio) ** 2), EVENTS_FOR_EACH_COVARIATE * COVARIATES)
    sessions = math.ceil(events / Fraction(str(event_rate)))  # exact: 21 / 0.35 in floats is above 60
    return SampleSize(
        hazard_ratio, float(event_rate), levels, events, sessions, math.ceil(sessions / (2 * levels))
    )
