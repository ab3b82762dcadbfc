"""Choosing stakes that leave enough of the game in Zone A."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from squidtui_engine.stakes import logistic_risk
from squidtui_engine.zone_share import zone_a_share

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
