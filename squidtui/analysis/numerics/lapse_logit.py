"""A logit in which a coin decides a few of the choices, so that one stray choice cannot bend the curve."""

from dataclasses import dataclass

import numpy as np

from squidtui.analysis.numerics.covariates import Floats
from squidtui.analysis.numerics.logit import logistic

LAPSE = 0.02
_STEPS, _HALVINGS = 100, 20


def with_lapses(chance: Floats) -> Floats:
    return LAPSE / 2 + (1 - LAPSE) * chance


def log_likelihood(chance: Floats, y: Floats) -> float:
    return float(y @ np.log(chance) + (1 - y) @ np.log1p(-chance))


@dataclass(frozen=True)
class LapseFit:
    beta: Floats
    log_likelihood: float
    converged: bool
    """If not, some coefficient runs off to infinity, and the likelihood is the highest that was reached."""
    doubt: Floats
    """For each row, how fast its chance moves with the log odds: near a quarter at most."""
    design: Floats
    residuals: Floats
    """With `design`, the least-squares problem that has the same errors: each row is over its own SD."""


def fit(x: Floats, y: Floats) -> LapseFit:
    """Climb from a flat curve, by Newton's method where it can. `y` may hold chances as well as 0 and 1."""
    beta, size = np.zeros(x.shape[1]), np.linalg.norm(x, axis=0).clip(1e-12)
    curve = logistic(x @ beta)
    height, converged = log_likelihood(with_lapses(curve), y), False
    for _ in range(_STEPS):
        chance, doubt = with_lapses(curve), (1 - LAPSE) * curve * (1 - curve)
        spread = np.sqrt(chance * (1 - chance))
        design, residuals = x * (doubt / spread)[:, None], (y - chance) / spread
        bend = residuals * doubt / spread * (1 - 2 * curve - doubt * (1 - 2 * chance) / spread**2)
        expected = design.T @ design
        observed = expected - (x.T * bend) @ x
        least = np.linalg.eigvalsh(np.array([expected, observed]) / np.outer(size, size))[:, 0]
        if least[0] < 1e-12:
            break
        step = np.linalg.solve(observed if least[1] > least[0] / 4 else expected, design.T @ residuals)
        if converged := bool(np.abs(x @ step).max() < 1e-6):
            break
        for _ in range(_HALVINGS):
            curve = logistic(x @ (beta + step))
            if (reached := log_likelihood(with_lapses(curve), y)) > height - 1e-10:
                break
            step /= 2
        beta, height = beta + step, reached
    return LapseFit(beta, height, converged, doubt, design, residuals)
