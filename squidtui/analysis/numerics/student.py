"""Tests and intervals from Student's t. SciPy is imported late, so the primary result does not wait."""

import math

from squidtui.analysis.estimates import LEVEL, Estimate


def t_quantile(df: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(df, 1 - LEVEL / 2))


def nominal_level(boundary: float) -> float:
    """Give the two-sided p-value of a boundary in z."""
    return math.erfc(boundary / math.sqrt(2))


def t_at_boundary(boundary: float, df: float) -> float:
    """Give the t that has the same nominal level as a boundary in z."""
    from scipy.special import stdtrit

    return -float(stdtrit(df, nominal_level(boundary) / 2))


def t_estimate(term: str, estimate: float, std_error: float, df: float, note: str = "") -> Estimate:
    from scipy.special import stdtr

    t, half = estimate / std_error, t_quantile(df) * std_error
    p_value = 2 * float(stdtr(df, -abs(t)))
    return Estimate(term, estimate, std_error, t, p_value, estimate - half, estimate + half, note=note)
