"""Logistic regression: plain, clustered or with a random intercept, and Fieller's interval of a ratio."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from squidtui.stats.covariates import Floats, Indices, sum_by
from squidtui.stats.estimates import Estimate, NotEstimable
from squidtui.stats.inference import t_estimate, t_quantile
from squidtui.stats.regression import NO_CONVERGENCE

SEPARATED = "the covariates predict the forfeits perfectly, so no estimate is finite"
_NODES = 25
_STEPS = 60


@dataclass(frozen=True)
class LogitFit:
    beta: Floats
    covariance: Floats


def logistic(eta: Floats) -> Floats:
    return np.asarray((1 + np.tanh(eta / 2)) / 2, float)


def plain(x: Floats, y: Floats) -> LogitFit:
    """Fit by Newton's method, whose steps never shrink when the outcomes are separated."""
    beta = np.zeros(x.shape[1])
    for _ in range(_STEPS):
        p = logistic(x @ beta)
        information = (x.T * (p * (1 - p))) @ x
        size = np.linalg.norm(x, axis=0)
        if np.linalg.eigvalsh(information / np.outer(size, size))[0] < 1e-12:
            break
        step = np.linalg.solve(information, x.T @ (y - p))
        beta += step
        if np.abs(x @ step).max() < 1e-8:
            return LogitFit(beta, np.linalg.inv(information).astype(float))
    raise NotEstimable(SEPARATED)


def overlapping(x: Floats, y: Floats) -> NDArray[np.bool_]:
    """Mark the rows that no choice of coefficients predicts perfectly. The others add nothing to a fit."""
    from scipy import sparse
    from scipy.optimize import linprog

    signed, row_of = np.unique(x * (2 * y - 1)[:, None], axis=0, return_inverse=True)
    rows, width = signed.shape
    # Find the direction that puts the most rows strictly on their own side, and none on the wrong one.
    best = linprog(
        np.r_[np.zeros(width), -np.ones(rows)],
        A_ub=sparse.hstack([sparse.csr_array(-signed), sparse.eye_array(rows)]),
        b_ub=np.zeros(rows),
        bounds=[(None, None)] * width + [(0, 1)] * rows,
    )
    if not best.success:
        raise NotEstimable(NO_CONVERGENCE)
    return np.asarray(best.x[width:] < 0.5)[row_of.ravel()]


def clustered(x: Floats, y: Floats, cluster: Indices) -> LogitFit:
    """Return the plain fit with a sandwich covariance, scaled by G / (G − 1) for G clusters."""
    fit = plain(x, y)
    scores = sum_by(cluster, x * (y - logistic(x @ fit.beta))[:, None])
    meat = scores.T @ scores * len(scores) / (len(scores) - 1)
    return LogitFit(fit.beta, fit.covariance @ meat @ fit.covariance)


def random_intercept(x: Floats, y: Floats, cluster: Indices) -> LogitFit:
    from scipy.optimize import minimize

    scale = np.sqrt((x**2).mean(axis=0))
    marginal = _Marginal(x / scale, y, cluster)
    start = np.append(plain(x, y).beta * scale, 0.7)
    best = minimize(
        lambda at: marginal.evaluate(at)[:2],
        start,
        jac=True,
        hess=lambda at: marginal.evaluate(at)[2],
        method="trust-exact",
        options={"gtol": 1e-6, "maxiter": _STEPS},
    )
    _, gradient, hessian = marginal.evaluate(best.x)
    if np.linalg.eigvalsh(hessian)[0] <= 0 or gradient @ np.linalg.solve(hessian, gradient) > 1e-4:
        raise NotEstimable(NO_CONVERGENCE)
    return LogitFit(best.x[:-1] / scale, np.linalg.inv(hessian)[:-1, :-1] / np.outer(scale, scale))


class _Marginal:
    """The negative log likelihood of (β, σ), with each cluster's standard normal effect integrated out."""

    def __init__(self, x: Floats, y: Floats, cluster: Indices) -> None:
        order = np.argsort(cluster, kind="stable")
        self.x, self.y, self.cluster = x[order], y[order], cluster[order]
        self.first = np.flatnonzero(np.diff(self.cluster, prepend=-1))
        self.nodes, weights = np.polynomial.hermite_e.hermegauss(_NODES)
        self.log_weights = np.log(weights) + self.nodes**2 / 2
        self.last: tuple[bytes, tuple[float, Floats, Floats]] | None = None

    def evaluate(self, at: Floats) -> tuple[float, Floats, Floats]:
        """Return the value, gradient and Hessian. The optimiser asks for them apart, at the same point."""
        if self.last is None or self.last[0] != at.tobytes():
            self.last = at.tobytes(), self._integrate(self.x @ at[:-1], float(at[-1]))
        return self.last[1]

    def _total(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.first)

    def _modes(self, fixed: Floats, sigma: float) -> tuple[Floats, Floats]:
        mode = np.zeros(len(self.first))
        for _ in range(_STEPS):
            p = logistic(fixed + sigma * mode[self.cluster])
            curvature = 1 + sigma**2 * self._total(p * (1 - p))
            step = (sigma * self._total(self.y - p) - mode) / curvature
            mode += step / np.maximum(np.abs(sigma * step), 1)  # a full step can overshoot for ever
            if np.abs(step).max() < 1e-9:
                break
        return mode, curvature**-0.5

    def _integrate(self, fixed: Floats, sigma: float) -> tuple[float, Floats, Floats]:
        mode, width = self._modes(fixed, sigma)
        u = mode[:, None] + width[:, None] * self.nodes
        eta = fixed[:, None] + sigma * u[self.cluster]
        joint = self._total(self.y[:, None] * eta - np.logaddexp(0, eta)) - u**2 / 2 + self.log_weights
        total = np.logaddexp.reduce(joint, axis=1)
        posterior = np.exp(joint - total[:, None])

        # Louis's identity, with σ as the coefficient of the covariate u.
        p = logistic(eta)
        residual = self.y[:, None] - p
        by_column = [self._total(residual * column[:, None]) for column in self.x.T]
        scores = np.stack([*by_column, self._total(residual) * u], axis=2)
        mean = np.einsum("gq,gqk->gk", posterior, scores)
        spread = np.einsum("gq,gqj,gqk->jk", posterior, scores, scores) - mean.T @ mean
        weight = p * (1 - p) * posterior[self.cluster]
        w0, w1, w2 = ((weight * u[self.cluster] ** power).sum(axis=1) for power in range(3))
        cross = (self.x.T @ w1)[:, None]
        information = np.block([[(self.x.T * w0) @ self.x, cross], [cross.T, w2.sum().reshape(1, 1)]])
        return -float((total + np.log(width)).sum()), -mean.sum(axis=0), information - spread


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
    """Return Δα, with the test of whether the sum is 0."""
    test = t_estimate(term, float(weights @ fit.beta), math.sqrt(weights @ fit.covariance @ weights), df)
    found = over_slope(term, weights, fit, df)
    return replace(found, statistic=test.statistic, p_value=test.p_value, note=SHIFT_NOTE)
