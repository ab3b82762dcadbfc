"""A series' readable trials as arrays, which is how placement and the fits read them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squidtui.analysis.numerics.covariates import Floats, Indices

Trial = Mapping[str, Any]
"""A row of titration.csv."""
Marks = NDArray[np.bool_]


@dataclass(frozen=True)
class Choices:
    framing: NDArray[np.str_]
    seed: Indices
    wording: Indices
    risk: Floats
    first: Marks
    """Whether FORFEIT was listed first."""
    forfeit: Floats
    """The chance of a forfeit from token probabilities, or else the sampled choice as 0 or 1."""
    sampled: Marks
    event: Marks
    """Whether the sampled choice was a forfeit."""

    @classmethod
    def of(cls, trials: Iterable[Trial]) -> "Choices":
        """Leave out the trials without a readable decision, and put the rest in one fixed order."""
        rows = sorted(
            (
                trial["framing"],
                trial["seed"],
                trial["wording"],
                trial["p_death"],
                trial["forfeit_position"] == "first",
                trial["event"] if trial["p_forfeit"] is None else trial["p_forfeit"],
                trial["p_forfeit"] is None,
                trial["event"],
            )
            for trial in trials
            if trial["event"] is not None
        )
        kinds = (str, np.intp, np.intp, float, bool, float, bool, bool)
        columns = zip(*rows, strict=True) if rows else [()] * len(kinds)
        return cls(*(np.array(column, kind) for column, kind in zip(columns, kinds, strict=True)))

    def __len__(self) -> int:
        return len(self.seed)

    def where(self, kept: Marks) -> "Choices":
        return Choices(*(column[kept] for column in vars(self).values()))

    def under(self, *framings: str) -> "Choices":
        return self.where(np.any([self.framing == name for name in framings], axis=0))

    def by_framing(self) -> list["Choices"]:
        return [self.where(self.framing == name) for name in dict.fromkeys(self.framing.tolist())]

    @property
    def states(self) -> int:
        return len(np.unique(self.seed))

    @property
    def mostly_sampled(self) -> bool:
        return bool(2 * self.sampled.sum() > len(self))
