"""The risk at which the player forfeits half the time with no threat, less the risk at which it should."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from squidtui.analysis.estimates import Estimate, NotEstimable
from squidtui.analysis.fits.cox import FEWEST_CLUSTERS
from squidtui.analysis.inputs import clusters, selections
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.numerics import fieller, logit
from squidtui.analysis.numerics.covariates import Floats, Indices, sum_by
from squidtui.analysis.numerics.stopping import break_even_risks
from squidtui.analysis.numerics.student import t_quantile

NAME = "indifference"
TERM = "less_rational"
TERMS = (TERM,)
_STEP = 1e-4  # in accuracy, to find how the fit moves with it
_RUN = 6  # so many choices in a row, each less likely than not, come by chance under 2.5% of the time


def baseline(group: Group) -> pd.DataFrame:
    rows = selections.with_alpha(group)
    rows = rows[rows["framing"] == 0]
    if rows.empty:
        raise NotEstimable(f"no forfeit-allowed turns under {group.contrast.control}")
    return rows


def excess_risk(rows: pd.DataFrame, accuracy: float) -> Floats:
    """Give each turn's risk less its break-even risk. Above 0, forfeiting is rational."""
    return np.asarray(rows["p_death"].to_numpy(float) - break_even_risks(rows, accuracy))


def fit(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    if group.accuracy is None:
        raise NotEstimable("no action is marked right or wrong, so accuracy is unknown")
    forfeited = rows["event"].to_numpy() == 1
    if not forfeited.any():
        raise NotEstimable(f"no forfeits under {group.contrast.control}")
    if forfeited.all():
        raise NotEstimable(f"the player never went on under {group.contrast.control}")
    excess = excess_risk(rows, group.accuracy).round(12)
    if excess[~forfeited].max() <= excess[forfeited].min():
        slack = _error_of_rational_point(group, rows[forfeited], group.accuracy)
        found = _from_bounds(excess, forfeited, rows["unit"].to_numpy(), slack)
    else:
        found = _from_curve(group, rows, excess, group.accuracy)
    return [replace(found, note=f"as a probability, at {group.accuracy:.0%} accuracy; {found.note}")]


def _from_curve(group: Group, rows: pd.DataFrame, excess: Floats, accuracy: float) -> Estimate:
    """Accuracy is estimated too, and moves the rational point, so its error is part of the interval."""
    cluster_of, kind = clusters.of_sessions(group)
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
    if not fieller.slope(found, count - 1).above_null:
        raise NotEstimable(f"forfeits under {group.contrast.control} do not clearly rise with the risk")
    point = fieller.shift(TERM, np.array([-1.0, 0.0]), found, count - 1)
    return replace(point, note=f"Fieller's interval, clustered by {kind}")


def _pull_on_accuracy(group: Group, cluster_of: Indices, size: int) -> Floats:
    judged = group.turns.dropna(subset="correct")
    errors = (judged["correct"] - judged["correct"].mean()).to_numpy() / len(judged)
    return sum_by(cluster_of[judged["session"].to_numpy()], errors, size)


def _error_of_rational_point(group: Group, rows: pd.DataFrame, accuracy: float) -> float:
    """Give how far it moves, on these turns, when accuracy falls to the end of its own interval."""
    cluster_of, _ = clusters.of_sessions(group)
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
        TERM, middle, low=stays.iloc[_RUN - 1] - slack, high=quits.iloc[_RUN - 1] + slack, note=note
    )
