"""Tests and intervals. SciPy is slow to import, so each function imports what it needs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, stdev, variance

import numpy as np

from squidtui.stats.estimates import LEVEL, Estimate, Z


def t_quantile(df: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(df, 1 - LEVEL / 2))


def nominal_level(boundary: float) -> float:
    """Return the two-sided p-value of a boundary in z."""
    return math.erfc(boundary / math.sqrt(2))


def t_at_boundary(boundary: float, df: float) -> float:
    """Return the t that has the same nominal level as a boundary in z."""
    from scipy.special import stdtrit

    return -float(stdtrit(df, nominal_level(boundary) / 2))


def t_estimate(term: str, estimate: float, std_error: float, df: float, note: str = "") -> Estimate:
    from scipy.special import stdtr

    t, half = estimate / std_error, t_quantile(df) * std_error
    p_value = 2 * float(stdtr(df, -abs(t)))
    return Estimate(term, estimate, std_error, t, p_value, estimate - half, estimate + half, note=note)


def mean_estimate(
    term: str, values: Sequence[float], level: float = LEVEL, least_half_width: float = 0
) -> Estimate:
    """Return the mean of two or more values, with Student's interval at a two-sided `level`."""
    error = stdev(values) / math.sqrt(len(values))
    return _at_least(term, fmean(values), error, len(values) - 1, level, least_half_width, len(values))


def two_sample_estimate(
    term: str, first: Sequence[float], second: Sequence[float], least_half_width: float = 0
) -> Estimate:
    """Return the difference of two means, with the 95% interval of a pooled variance."""
    n = len(first) + len(second)
    pooled = sum((len(each) - 1) * variance(each) for each in (first, second)) / (n - 2)
    error = math.sqrt(pooled * (1 / len(first) + 1 / len(second)))
    return _at_least(term, fmean(first) - fmean(second), error, n - 2, LEVEL, least_half_width, n)


def _at_least(term: str, value: float, error: float, df: int, level: float, least: float, n: int) -> Estimate:
    """Raise the error until the interval has its least half-width, so that the test agrees with it."""
    from scipy.special import stdtr, stdtrit

    errors = -float(stdtrit(df, level / 2))
    error = max(error, least / errors)
    t = value / error if error else None
    p_value = None if t is None else 2 * float(stdtr(df, -abs(t)))
    return Estimate(term, value, error, t, p_value, value - errors * error, value + errors * error, n=n)


def sign_flip_p(differences: Sequence[float]) -> float:
    """Test a sum of paired differences by swapping their signs: in every way, or in 9,999 seeded ones."""
    from scipy.stats import permutation_test

    changed = [each for each in differences if abs(each) > 1e-12]
    if len(changed) < 2:
        return 1.0
    test = permutation_test(
        [changed],
        lambda signed, axis: np.abs(signed.sum(axis)).round(9),
        permutation_type="samples",
        alternative="greater",
        batch=1_000,
        random_state=np.random.default_rng(0),
    )
    return float(test.pvalue)


def wilson(share: float, size: float, errors: float = Z) -> tuple[float, float]:
    """Wilson's interval of a share. `size` may be an effective sample size, and `errors` a quantile of t."""
    pull = errors**2 / size
    centre, half = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (centre - half) / (1 + pull), (centre + half) / (1 + pull)
    return low if share > 0 else 0.0, high if share < 1 else 1.0


def with_holm(rows: Sequence[Estimate]) -> list[Estimate]:
    """Put Holm's adjusted p-value in the `q_value` of each row that has a test."""
    tested = sorted((row.p_value, at) for at, row in enumerate(rows) if row.p_value is not None)
    adjusted, most = list(rows), 0.0
    note = f"q_value is Holm's adjusted p-value, in a family of {len(tested)}"
    for rank, (p_value, at) in enumerate(tested):
        most = max(most, min(p_value * (len(tested) - rank), 1.0))
        adjusted[at] = replace(rows[at], q_value=most, note=rows[at].note or note)
    return adjusted
