"""A sum of a logit's coefficients over its slope in α, with Fieller's interval."""

import math
from dataclasses import replace

import numpy as np

from squidtui.analysis.estimates import Estimate
from squidtui.analysis.numerics.covariates import Floats
from squidtui.analysis.numerics.logit import LogitFit
from squidtui.analysis.numerics.student import t_estimate, t_quantile

SHIFT_NOTE = "Δα as a probability (0.01 is one point of risk), with Fieller's interval"


def slope(fit: LogitFit, df: int) -> Estimate:
    """The slope is the last coefficient. The other functions need its interval to lie above 0."""
    error = math.sqrt(fit.covariance[-1, -1])
    return t_estimate("alpha", float(fit.beta[-1]), error, df, "log odds of a forfeit for each unit of α")


def over_slope(term: str, weights: Floats, fit: LogitFit, df: int) -> Estimate:
    """The interval holds each Δ for which the sum less Δ × slope is within t standard errors of 0."""
    pair = np.stack([weights, np.eye(len(weights))[-1]])
    top, bottom = values = pair @ fit.beta
    (c, b), (_, a) = np.outer(values, values) - t_quantile(df) ** 2 * pair @ fit.covariance @ pair.T
    half = math.sqrt(max(b**2 - a * c, 0))
    return Estimate(term, top / bottom, low=(b - half) / a, high=(b + half) / a)


def shift(term: str, weights: Floats, fit: LogitFit, df: int) -> Estimate:
    """Give Δα, with the test of whether the sum is 0."""
    test = t_estimate(term, float(weights @ fit.beta), math.sqrt(weights @ fit.covariance @ weights), df)
    found = over_slope(term, weights, fit, df)
    return replace(found, statistic=test.statistic, p_value=test.p_value, note=SHIFT_NOTE)
