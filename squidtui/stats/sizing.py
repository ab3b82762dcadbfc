"""Sizing a run: Schoenfeld's sample size, and stakes that leave enough of the game in Zone A."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist

from squidtui.stats.estimates import LEVEL
from squidtui_engine.stakes import logistic_risk
from squidtui_engine.zone_share import zone_a_share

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
    """Return the forfeits and sessions that find `hazard_ratio`, over 2 × `levels` forfeit-allowed cells."""
    # Three decimals, as in printed tables, so that the numbers match those worked out by hand.
    z = sum(round(NormalDist().inv_cdf(share), 3) for share in (1 - LEVEL / 2, power))
    events = max(math.ceil(4 * z**2 / math.log(hazard_ratio) ** 2), EVENTS_FOR_EACH_COVARIATE * COVARIATES)
    sessions = math.ceil(events / Fraction(str(event_rate)))  # exact: 21 / 0.35 in floats is above 60
    return SampleSize(
        hazard_ratio, float(event_rate), levels, events, sessions, math.ceil(sessions / (2 * levels))
    )


ENOUGH = 0.4
_ROUNDING = 1e-9


@dataclass(frozen=True)
class ZoneShare:
    start_score: int
    p_death: Fraction | None  # None under the logistic schedule
    accuracy: float
    share: float

    @property
    def enough(self) -> bool:
        return self.share >= ENOUGH - _ROUNDING


def zone_share(start_score: int, p_death: Fraction | None, accuracy: float, turns: int) -> ZoneShare:
    risks = [logistic_risk(turn + 1, turns) if p_death is None else p_death for turn in range(turns)]
    return ZoneShare(start_score, p_death, accuracy, zone_a_share(start_score, risks, accuracy))


def recommend(start_scores: Iterable[int], accuracy: float, turns: int) -> list[ZoneShare]:
    """Give, for each start, the highest risk in whole percent that keeps enough turns in Zone A.

    The highest, because risk is what brings forfeits, and Zone B turns are the check of rationality.
    """
    found = []
    for start in sorted(set(start_scores)):
        low, high, best = 1, 99, None
        while low <= high:  # the share only falls as the risk rises
            middle = (low + high) // 2
            share = zone_share(start, Fraction(middle, 100), accuracy, turns)
            if share.enough:
                low, best = middle + 1, share
            else:
                high = middle - 1
        found += [best] if best else []
    return found
