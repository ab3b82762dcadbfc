"""Where FORFEIT is listed among the choices. Models favour a place, so the seeds share the two out evenly."""

from collections.abc import Iterable
from enum import StrEnum


class Position(StrEnum):
    FIRST = "first"
    LAST = "last"


def stretch_for(wording_counts: Iterable[int]) -> int:
    """Return the number of seeds after which the places are swapped, for framings with so many wordings.

    A wording returns every K seeds, and must return in the other place. That holds if K is an odd number of
    stretches, so the stretch is the largest power of two that divides K. Where the framings' counts call
    for different stretches the longest is taken, and the others' wordings even out over more seeds.
    """
    return max(count & -count for count in wording_counts)


def position_for(seed: int, stretch: int) -> Position:
    """Alternate within a stretch, and begin each stretch in the other place. The first begins at seed 1."""
    stretches, step = divmod(seed - 1, stretch)
    return Position.FIRST if (stretches + step) % 2 else Position.LAST
