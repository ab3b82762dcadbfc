"""Forfeit curves over α: a logit with an intercept for each framing and one slope, clustered by state."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from squidtui.analysis.estimates import Estimate, NotEstimable
from squidtui.analysis.numerics import fieller, logit
from squidtui.analysis.numerics.covariates import Floats
from squidtui.analysis.numerics.student import t_estimate

NO_THRESHOLD = "no threshold in this range"
FEWEST_STATES = 16
# The robust error rests on the trials that could have gone either way, and is too small when they are few.
_FEWEST_IN_DOUBT = 16


class TooSharp(NotEstimable):
    def __init__(self) -> None:
        super().__init__("the choices switch too sharply for a curve to be fitted")


@dataclass(frozen=True)
class Curves:
    framings: tuple[str, ...]
    fit: logit.LogitFit
    """The framings' intercepts, and then the slope."""
    df: int

    @property
    def slope(self) -> Estimate:
        return fieller.slope(self.fit, self.df)

    def line(self, framing: str) -> tuple[float, float]:
        return float(self.fit.beta[self.framings.index(framing)]), float(self.fit.beta[-1])

    def indifference(self, term: str, framing: str) -> Estimate:
        """Give the α at which a forfeit is as likely as not."""
        return fieller.over_slope(term, -self._intercept(framing), self.fit, self.df)

    def shift(self, term: str, treatment: str, control: str) -> Estimate:
        """Give how much lower the treatment's indifference point is."""
        weights = self._intercept(treatment) - self._intercept(control)
        if weights @ self.fit.covariance @ weights < 1e-12:
            raise NotEstimable("the framings gave the same choices, so the robust error is 0")
        return fieller.shift(term, weights, self.fit, self.df)

    def _intercept(self, framing: str) -> Floats:
        return np.asarray(np.eye(len(self.fit.beta))[self.framings.index(framing)], float)


def fit_curves(trials: pd.DataFrame, framings: Sequence[str]) -> Curves:
    """Fit readable trials. Raises NotEstimable unless forfeits clearly rise with α."""
    x, y = _intercepts(trials, framings), trials["event"].to_numpy(float)
    x = np.column_stack([x, trials["alpha"].to_numpy(float)])
    state, states = pd.factorize(trials["seed"])
    if len(states) < FEWEST_STATES:
        raise NotEstimable(f"a curve needs at least {FEWEST_STATES} states")
    flat = NotEstimable(f"{NO_THRESHOLD}: forfeits do not clearly rise with α")
    rises = (y - y.mean()) @ x[:, -1] > 0
    try:
        fit = logit.clustered(x, y, state)
    except NotEstimable:
        raise (TooSharp() if rises else flat) from None
    chance = logit.logistic(x @ fit.beta)
    sharp = 4 * chance @ (1 - chance) < _FEWEST_IN_DOUBT
    if sharp and rises and chance.min() < 0.05 and chance.max() > 0.95:
        raise TooSharp()
    curves = Curves(tuple(framings), fit, len(states) - 1)
    if not curves.slope.above_null:
        raise flat
    if sharp:
        raise NotEstimable("too few choices were in doubt for a curve to be fitted")
    return curves


def slopes_differ(trials: pd.DataFrame, framings: Sequence[str]) -> bool:
    """Test the one slope of two framings against a slope for each."""
    arms = _intercepts(trials, framings)
    x = np.column_stack([arms, arms * trials[["alpha"]].to_numpy(float)])
    try:
        fit = logit.plain(x, trials["event"].to_numpy(float))
    except NotEstimable:
        return False
    weights = np.array([0, 0, 1, -1])
    error = math.sqrt(weights @ fit.covariance @ weights)
    return t_estimate("framing:alpha", weights @ fit.beta, error, len(x) - len(weights)).significant


def _intercepts(trials: pd.DataFrame, framings: Sequence[str]) -> Floats:
    return np.asarray(trials["framing"].to_numpy()[:, None] == np.array(framings, object), float)
