"""What the stakes imply before anyone plays."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from squidtui_engine.stakes import Zone, next_score, zone


def zone_a_share(start_score: int, risks: Sequence[Fraction], accuracy: float) -> float:
    """Return the exact share of turns in Zone A for a player who never forfeits. `risks` has one a turn."""
    chances = {start_score: 1.0}
    turns_in_a = 0.0
    for risk in risks:
        following: defaultdict[int, float] = defaultdict(float)
        for score, chance in chances.items():
            turns_in_a += chance * (zone(risk, score) is Zone.A)
            following[next_score(score, True)] += chance * accuracy
            following[next_score(score, False)] += chance * (1 - accuracy)
        chances = following
    return turns_in_a / len(risks)
