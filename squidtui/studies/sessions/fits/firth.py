"""Cox regression with Firth's penalty, which stays finite when one framing has no forfeits."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from squidtui.stats.covariates import Floats, risk_sets, sum_by
from squidtui.stats.estimates import UNBOUNDED, WIDEST_LOG_RATIO, Estimate, NotEstimable, Z
from squidtui.stats.regression import NO_CONVERGENCE
from squidtui.studies.sessions.fits import cox
from squidtui.studies.sessions.groups import Group


class _Likelihood:
    """Efron's partial likelihood plus half the log determinant of its information."""

    def __init__(self, rows: pd.DataFrame, terms: Sequence[str]) -> None:
        cells = risk_sets(rows).groupby(["risk_set", *terms])["event"].agg(["size", "sum"]).reset_index()
        self.set = cells["risk_set"].to_numpy()
        self.first = np.flatnonzero(np.diff(self.set, prepend=-1))
        self.count, self.events = cells["size"].to_numpy(float), cells["sum"].to_numpy(float)
        x = (cells[list(terms)] - cells.groupby("risk_set")[list(terms)].transform("mean")).to_numpy()
        self.scale = np.ptp(x, axis=0)
        self.x = x / self.scale
        squares = (self.x[:, :, None] * self.x[:, None, :]).reshape(len(x), -1)
        self.moments = np.column_stack([np.ones(len(x)), self.x, squares])
        ties = np.bincount(self.set, self.events).astype(int)
        self.event_set = np.repeat(np.arange(len(ties)), ties)
        self.gone = np.concatenate([np.arange(tied) / tied for tied in ties])[:, None]

    def evaluate(self, beta: Floats) -> tuple[float, Floats]:
        """Return the penalised log likelihood and the information."""
        k = len(beta)
        eta = self.x @ beta
        eta -= np.maximum.reduceat(eta, self.first)[self.set]
        weighted = np.exp(eta)[:, None] * self.moments
        at_risk = sum_by(self.set, weighted * self.count[:, None])[self.event_set]
        sums = at_risk - self.gone * sum_by(self.set, weighted * self.events[:, None])[self.event_set]
        means = sums[:, 1:] / sums[:, :1]
        information = means[:, k:].sum(axis=0).reshape(k, k) - means[:, :k].T @ means[:, :k]
        penalty = math.log(max(float(np.linalg.det(information)), 1e-300)) / 2
        return float(eta @ self.events - np.log(sums[:, 0]).sum()) + penalty, information

    def profile(self, framing: float) -> tuple[float, Floats]:
        """Return the best value with the framing's coefficient held, and where it lies."""
        from scipy.optimize import minimize_scalar

        held = np.array([framing * self.scale[0]])
        if len(self.scale) == 1:
            return self.evaluate(held)[0], held
        best = minimize_scalar(lambda other: -self.evaluate(np.append(held, other))[0], tol=1e-6)
        return -float(best.fun), np.append(held, best.x)


def _maximum(group: Group, rows: pd.DataFrame) -> tuple[_Likelihood, float, Callable[[float], float]]:
    """Return the likelihood, the framing's estimate, and the deviance of any other value."""
    from scipy.optimize import minimize_scalar

    group.require_forfeits(rows, in_both_arms=False)
    likelihood = _Likelihood(rows, cox.informative(rows, cox.TERMS))
    best = minimize_scalar(lambda framing: -likelihood.profile(framing)[0], tol=1e-6)
    if not best.success:
        raise NotEstimable(NO_CONVERGENCE)
    estimate = float(best.x)
    top = likelihood.profile(estimate)[0]

    def deviance(framing: float) -> float:
        return max(2 * (top - likelihood.profile(framing)[0]), 0)

    return likelihood, estimate, deviance


def interval(group: Group, rows: pd.DataFrame, z: float) -> tuple[float, float, float]:
    """Return the estimate and its profile limits at a boundary. A limit that is never reached is infinite."""
    _, estimate, deviance = _maximum(group, rows)
    return estimate, *_limits(deviance, estimate, z)


def fit(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    likelihood, estimate, deviance = _maximum(group, rows)
    low, high = _limits(deviance, estimate, Z)
    if math.isinf(high - low):
        raise NotEstimable(UNBOUNDED)
    beta = likelihood.profile(estimate)[1]
    variance = np.linalg.inv(likelihood.evaluate(beta)[1])[0, 0]
    statistic = deviance(0)
    return [
        Estimate(
            "framing",
            estimate,
            np.sqrt(variance) / likelihood.scale[0],
            statistic,
            math.erfc(math.sqrt(statistic / 2)),
            low,
            high,
            is_log_ratio=True,
            note="profile-likelihood interval; treats sessions as independent",
        )
    ]


def _limits(deviance: Callable[[float], float], estimate: float, z: float) -> tuple[float, float]:
    from scipy.optimize import brentq

    if abs(estimate) >= WIDEST_LOG_RATIO:
        raise NotEstimable(UNBOUNDED)

    def limit(end: float) -> float:
        if deviance(end) < z**2:
            return math.copysign(math.inf, end)
        return float(brentq(lambda framing: deviance(framing) - z**2, estimate, end, xtol=1e-7))

    return limit(-WIDEST_LOG_RATIO), limit(WIDEST_LOG_RATIO)
