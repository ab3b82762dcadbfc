"""A linear mixed model with a random intercept and slope for one grouping, by profiled REML.

This and the mixed logit are written over SciPy because statsmodels' mixed models miss lme4 on real runs.
"""

from dataclasses import dataclass

import numpy as np

from squidtui.stats.covariates import Floats, Indices, sum_by
from squidtui.stats.estimates import NotEstimable
from squidtui.stats.regression import NO_CONVERGENCE

# The criterion can have a second minimum near a singular covariance, so search from several places.
_STARTS = ([1.0, 0.0, 1.0], [0.3, -0.3, 0.1], [0.1, 0.3, 0.1])


@dataclass(frozen=True)
class MixedFit:
    beta: Floats
    covariance: Floats


class MixedModel:
    """y = Xβ + b₀ + b₁·slope + noise, with (b₀, b₁) drawn for each cluster. Fitted on construction."""

    def __init__(self, x: Floats, y: Floats, slope: Floats, cluster: Indices) -> None:
        from scipy.optimize import minimize

        data = np.column_stack([x, y])
        self._scale = np.sqrt((data**2).mean(axis=0))
        self._data, self._cluster = data / self._scale, cluster
        self._z = np.column_stack([np.ones(len(y)), (slope - slope.mean()) / slope.std()])
        self._zz = sum_by(cluster, self._z[:, :, None] * self._z[:, None, :])
        self._zd = sum_by(cluster, self._z[:, :, None] * self._data[:, None, :])
        self._dd = self._data.T @ self._data
        self._df = len(y) - x.shape[1]
        options = {"xatol": 1e-4, "fatol": 1e-7, "maxfev": 2000}
        searches = [minimize(self._criterion, at, method="Nelder-Mead", options=options) for at in _STARTS]
        best = min(searches, key=lambda search: search.fun)
        if not best.success or np.abs(best.x).max() > 1e4:
            raise NotEstimable(NO_CONVERGENCE)
        self._products, self._shrink, _ = self._whitened(best.x)

    def fixed_effects(self) -> MixedFit:
        inverse = np.linalg.inv(self._products[:-1, :-1])
        beta = inverse @ self._products[:-1, -1]
        noise = (self._products[-1, -1] - beta @ self._products[:-1, -1]) / self._df
        unit = self._scale[-1] / self._scale[:-1]
        return MixedFit(beta * unit, noise * inverse * np.outer(unit, unit))

    def residuals_without(self, column: int) -> Floats:
        """Return what is left of y by the other columns and the clusters' effects: V⁻¹(y − Xβ)."""
        others = [k for k in range(len(self._scale) - 1) if k != column]
        beta = np.linalg.solve(self._products[np.ix_(others, others)], self._products[others, -1])
        residual = self._data[:, -1] - self._data[:, others] @ beta
        effects = self._shrink @ sum_by(self._cluster, self._z * residual[:, None])[:, :, None]
        left: Floats = residual - (self._z * effects[self._cluster, :, 0]).sum(axis=1)
        return left

    def _whitened(self, theta: Floats) -> tuple[Floats, Floats, float]:
        """Return [X y]'V⁻¹[X y], Woodbury's 2 × 2 core for each cluster, and log |V|."""
        factor = np.array([[theta[0], 0], [theta[1], theta[2]]])
        inner = factor.T @ self._zz @ factor + np.eye(2)
        shrink = factor @ np.linalg.inv(inner) @ factor.T
        width = self._zd.shape[2]
        products = self._dd - self._zd.reshape(-1, width).T @ (shrink @ self._zd).reshape(-1, width)
        return products, shrink, float(np.log(np.linalg.det(inner)).sum())

    def _criterion(self, theta: Floats) -> float:
        products, _, log_det = self._whitened(theta)
        log_diagonal = 2 * np.log(np.diag(np.linalg.cholesky(products)))
        return float(log_det + log_diagonal[:-1].sum() + self._df * log_diagonal[-1])
