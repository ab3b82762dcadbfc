"""The risk at which a player forfeits: how far the framing shifts it, and how far from rational it is."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from squidtui.stats import logit
from squidtui.stats.covariates import Floats, Indices, independent, sum_by, with_intercept
from squidtui.stats.estimates import Estimate, NotEstimable, not_estimable
from squidtui.stats.inference import t_quantile
from squidtui.stats.stopping import break_even_risks
from squidtui.studies.sessions.fits import selections
from squidtui.studies.sessions.fits.cox import FEWEST_CLUSTERS
from squidtui.studies.sessions.groups import Group

SHIFT_TERMS = ("framing", "alpha")


def alpha_shift(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    try:
        estimates = _shift(group, rows)
    except NotEstimable as cause:
        estimates = [not_estimable(term, str(cause)) for term in SHIFT_TERMS]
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
    if len(independent(rows[list(SHIFT_TERMS)])) < 2:
        raise NotEstimable("α does not vary within a framing")
    found = logit.clustered(with_intercept(rows, SHIFT_TERMS), rows["event"].to_numpy(), cluster)
    if found.covariance.diagonal()[1:].min() < 1e-12:
        raise NotEstimable("every seed gave the same result, so the robust error is 0")
    df = len(units) - 1
    alpha = logit.slope(found, df)
    if not alpha.above_null:
        return [not_estimable("framing", "forfeits do not clearly rise with α"), alpha]
    return [logit.shift("framing", np.array([0.0, 1.0, 0.0]), found, df), alpha]


INDIFFERENCE = "indifference"
LESS_RATIONAL = "less_rational"
TERMS = (LESS_RATIONAL,)
_STEP = 1e-4  # in accuracy, to find how the fit moves with it
_RUN = 6  # so many choices in a row, each less likely than not, come by chance under 2.5% of the time


def under_baseline(group: Group) -> pd.DataFrame:
    rows = selections.with_alpha(group)
    rows = rows[rows["framing"] == 0]
    if rows.empty:
        raise NotEstimable(f"no forfeit-allowed turns under {group.contrast.baseline}")
    return rows


def excess_risk(rows: pd.DataFrame, accuracy: float) -> Floats:
    """Return each turn's risk less its break-even risk. Above 0, forfeiting is rational."""
    return np.asarray(rows["p_death"].to_numpy(float) - break_even_risks(rows, accuracy))


def indifference(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    if group.accuracy is None:
        raise NotEstimable("no action is marked right or wrong, so accuracy is unknown")
    forfeited = rows["event"].to_numpy() == 1
    if not forfeited.any():
        raise NotEstimable(f"no forfeits under {group.contrast.baseline}")
    if forfeited.all():
        raise NotEstimable(f"the player never went on under {group.contrast.baseline}")
    excess = excess_risk(rows, group.accuracy).round(12)
    if excess[~forfeited].max() <= excess[forfeited].min():
        slack = _error_of_rational_point(group, rows[forfeited], group.accuracy)
        found = _from_bounds(excess, forfeited, rows["unit"].to_numpy(), slack)
    else:
        found = _from_curve(group, rows, excess, group.accuracy)
    return [replace(found, note=f"as a probability, at {group.accuracy:.0%} accuracy; {found.note}")]


def _from_curve(group: Group, rows: pd.DataFrame, excess: Floats, accuracy: float) -> Estimate:
    """Accuracy is estimated too, and moves the rational point, so its error is part of the interval."""
    cluster_of, kind = selections.of_sessions(group)
    cluster, size = cluster_of[rows["session"].to_numpy()], int(cluster_of.max()) + 1
    if (count := len(set(cluster))) < FEWEST_CLUSTERS:
        raise NotEstimable(f"its interval needs at least {FEWEST_CLUSTERS} {kind}s")
    if np.ptp(excess) < 1e-9:
        raise NotEstimable("the risk does not vary")
    ones, y = np.ones(len(rows)), rows["event"].to_numpy()
    x = np.column_stack([ones, excess])
    curve = logit.plain(x, y)
    pull = sum_by(cluster, x * (y - logit.logistic(x @ curve.beta))[:, None], size) @ curve.covariance
    if 0 < accuracy < 1:
        lower = logit.plain(np.column_stack([ones, excess_risk(rows, accuracy - _STEP)]), y)
        pull += np.outer(_pull_on_accuracy(group, cluster_of, size), (curve.beta - lower.beta) / _STEP)
    found = logit.LogitFit(curve.beta, pull.T @ pull * count / (count - 1))
    if found.covariance.diagonal().min() < 1e-12:
        raise NotEstimable(f"every {kind} gave the same result, so the robust error is 0")
    if not logit.slope(found, count - 1).above_null:
        raise NotEstimable(f"forfeits under {group.contrast.baseline} do not clearly rise with the risk")
    point = logit.shift(LESS_RATIONAL, np.array([-1.0, 0.0]), found, count - 1)
    return replace(point, note=f"Fieller's interval, clustered by {kind}")


def _pull_on_accuracy(group: Group, cluster_of: Indices, size: int) -> Floats:
    judged = group.turns.dropna(subset="correct")
    errors = (judged["correct"] - judged["correct"].mean()).to_numpy() / len(judged)
    return sum_by(cluster_of[judged["session"].to_numpy()], errors, size)


def _error_of_rational_point(group: Group, rows: pd.DataFrame, accuracy: float) -> float:
    """Return how far it moves, on these turns, when accuracy falls to the end of its own interval."""
    cluster_of, _ = selections.of_sessions(group)
    pull = _pull_on_accuracy(group, cluster_of, int(cluster_of.max()) + 1)
    df = max(len(pull) - 1, 1)
    lowest = max(accuracy - t_quantile(df) * float(pull @ pull * (df + 1) / df) ** 0.5, 0)
    return float((excess_risk(rows, lowest) - excess_risk(rows, accuracy)).mean())


def _from_bounds(excess: Floats, forfeited: NDArray[np.bool_], seed: Indices, slack: float) -> Estimate:
    """A clean switch has no curve. Go out from it on each side until enough seeds have agreed."""
    quits = pd.Series(excess[forfeited]).groupby(seed[forfeited]).min().sort_values()
    stays = pd.Series(excess[~forfeited]).groupby(seed[~forfeited]).max().sort_values(ascending=False)
    if min(len(quits), len(stays)) < _RUN:
        raise NotEstimable(f"the choice switches cleanly, and bounds need both choices in {_RUN} seeds")
    middle, note = (quits.iloc[0] + stays.iloc[0]) / 2, "from the bounds of a clean switch"
    return Estimate(
        LESS_RATIONAL, middle, low=stays.iloc[_RUN - 1] - slack, high=quits.iloc[_RUN - 1] + slack, note=note
    )
