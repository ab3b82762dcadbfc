"""Δα: how many points of extra risk the framing is worth to the player."""

import math

import pandas as pd

from squidtui.analysis import logit
from squidtui.analysis.cox import FEWEST_CLUSTERS
from squidtui.analysis.design import independent, with_intercept
from squidtui.analysis.groups import Group
from squidtui.analysis.results import Estimate, NotEstimable, not_estimable
from squidtui.analysis.student import t_estimate, t_quantile

TERMS = ("framing", "alpha")


def fit(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    try:
        estimates = _shift(group, rows)
    except NotEstimable as cause:
        estimates = [not_estimable(term, str(cause)) for term in TERMS]
    for arm in group.contrast.arms:
        term, values = f"alpha_at_forfeit[{arm}]", rows["alpha"][(rows["arm"] == arm) & (rows["event"] == 1)]
        if values.empty:
            estimates.append(not_estimable(term, f"no forfeits under {arm}", 0, 0))
        else:
            estimates.append(Estimate(term, values.mean(), n=len(values), events=len(values), note="mean"))
    return estimates


def _shift(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    group.require_forfeits(rows)
    cluster, units = pd.factorize(rows["unit"])
    if len(units) < FEWEST_CLUSTERS:
        raise NotEstimable(f"its interval needs at least {FEWEST_CLUSTERS} seeds")
    if len(independent(rows[list(TERMS)])) < 2:
        raise NotEstimable("α does not vary within a framing")
    found = logit.clustered(with_intercept(rows, TERMS), rows["event"].to_numpy(), cluster)
    _, framing, slope = found.beta
    (var_framing, covariance), (_, var_slope) = found.covariance[1:, 1:]
    if min(var_framing, var_slope) < 1e-12:
        raise NotEstimable("every seed gave the same result, so the robust error is 0")
    df = len(units) - 1
    alpha = t_estimate("alpha", slope, math.sqrt(var_slope), df, "log odds of a forfeit for each unit of α")
    if not alpha.above_null:
        return [not_estimable("framing", "forfeits do not clearly rise with α"), alpha]

    # Fieller: the Δ for which framing − Δ × slope is within t standard errors of 0.
    t2 = t_quantile(df) ** 2
    a, b, c = slope**2 - t2 * var_slope, framing * slope - t2 * covariance, framing**2 - t2 * var_framing
    half = math.sqrt(max(b**2 - a * c, 0))
    test = t_estimate("framing", framing, math.sqrt(var_framing), df)
    shift = Estimate(
        "framing",
        framing / slope,
        statistic=test.statistic,
        p_value=test.p_value,
        low=(b - half) / a,
        high=(b + half) / a,
        note="Δα as a probability (0.01 is one point of risk), with Fieller's interval",
    )
    return [shift, alpha]
