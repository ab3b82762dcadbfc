"""Δα: how many points of extra risk the framing is worth to the player."""

import numpy as np
import pandas as pd

from squidtui.analysis.estimates import Estimate, NotEstimable, not_estimable
from squidtui.analysis.fits.cox import FEWEST_CLUSTERS
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.numerics import fieller, logit
from squidtui.analysis.numerics.covariates import independent, with_intercept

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
    if found.covariance.diagonal()[1:].min() < 1e-12:
        raise NotEstimable("every seed gave the same result, so the robust error is 0")
    df = len(units) - 1
    alpha = fieller.slope(found, df)
    if not alpha.above_null:
        return [not_estimable("framing", "forfeits do not clearly rise with α"), alpha]
    return [fieller.shift("framing", np.array([0.0, 1.0, 0.0]), found, df), alpha]
