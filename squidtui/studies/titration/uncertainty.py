"""What the intervals of a titration's verdict share: their clusters, their level and their least width."""

import math
from dataclasses import dataclass, replace

import numpy as np

from squidtui.analysis.estimates import LEVEL, Estimate
from squidtui.analysis.inputs.wordings import FEWEST_WORDINGS
from squidtui.analysis.numerics.covariates import Indices
from squidtui.analysis.numerics.student import nominal_level
from squidtui.studies.titration.choices import Choices

LEAST_HALF_WIDTH = 0.0005


@dataclass(frozen=True)
class Clusters:
    """The trials that are not independent. A state's trials are always in one."""

    index: Indices
    count: int
    by_wording: bool

    @classmethod
    def of(cls, choices: Choices) -> "Clusters":
        """Where the framings' wordings are not matched, those of the framing with the fewest decide."""
        fewest = _with_fewest_wordings(choices)
        if by_wording := len(np.unique(fewest.wording)) >= FEWEST_WORDINGS:
            of_seed = np.searchsorted(fewest.seed, choices.seed).clip(max=len(fewest) - 1)
            keys = np.where(fewest.seed[of_seed] == choices.seed, fewest.wording[of_seed], choices.wording)
        else:
            keys = choices.seed
        names, index = np.unique(keys, return_inverse=True)
        return cls(index, len(names), by_wording)

    @property
    def df(self) -> int:
        return self.count - 1

    @property
    def note(self) -> str:
        return f"CR2 error over {self.count} {'wordings' if self.by_wording else 'states'}"


def wordings_of(choices: Choices) -> int:
    """Count the wordings of the framing that has the fewest."""
    return len(np.unique(_with_fewest_wordings(choices).wording))


def _with_fewest_wordings(choices: Choices) -> Choices:
    return min(choices.by_framing(), key=lambda arm: len(np.unique(arm.wording)), default=choices)


def t_test(value: float, variance: float, df: int) -> tuple[float | None, float]:
    """Give t and its p-value. With no error there is no t, and `at_least` alone sets the p-value."""
    from scipy.special import stdtr

    if variance < 1e-18:
        return None, 0.0
    statistic = value / math.sqrt(variance)
    return statistic, 2 * float(stdtr(df, -abs(statistic)))


def at_least(row: Estimate, one_choice: float, boundary: float) -> Estimate:
    """Widen an interval that rests on few differing choices, or on none, and raise its p-value to match.

    `one_choice` is how far one changed choice moves the estimate. By the sign test, k of them that all go one
    way have a p-value of 2 / 2^k, however small the clustered error is.
    """
    assert row.estimate is not None and row.p_value is not None
    assert row.low is not None and row.high is not None
    step = max(one_choice, LEAST_HALF_WIDTH / math.log2(2 / LEVEL))
    half = step * math.log2(2 / nominal_level(boundary))
    return replace(
        row,
        low=min(row.low, row.estimate - half),
        high=max(row.high, row.estimate + half),
        p_value=min(max(row.p_value, 2 * 0.5 ** (abs(row.estimate) / step)), 1.0),
    )
