"""Δα as the verdict reads it: from a curve where one fits, and from bounds where the choices separate."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from squidtui.analysis.estimates import LEVEL, Estimate, NotEstimable, Z, not_estimable, unbounded
from squidtui.analysis.numerics import cr2, lapse_logit
from squidtui.analysis.numerics.covariates import Floats
from squidtui.analysis.numerics.student import nominal_level, t_at_boundary
from squidtui.studies.titration.choices import Choices
from squidtui.studies.titration.fit import FEWEST_STATES
from squidtui.studies.titration.likelihood import STEPS, log_likelihood
from squidtui.studies.titration.paired import order_effect, sign_test
from squidtui.studies.titration.uncertainty import Clusters, at_least, t_test

TERM, ORDER_TERM = "verdict_shift", "order_shift"
FOLLOWS_RISK = 3.84
"""The least likelihood ratio, of a rising curve against a constant, that counts as following the risk."""
# The clustered error rests on the trials that could have gone either way, and is too small when they are few.
_FEWEST_IN_DOUBT = 8


class Basis(StrEnum):
    CURVE = "curve"
    BOUNDS = "bounds"


@dataclass(frozen=True)
class Shift:
    """The baseline's threshold less the treatment's. From bounds, one end of its interval may be missing."""

    row: Estimate
    order: Estimate
    """How much lower the threshold is with FORFEIT listed first."""
    basis: Basis | None = None
    one_place: bool = False
    """Whether it leaves out a place of FORFEIT in which the choice never varied."""
    beyond_range: bool = False
    """Whether a framing's fitted chance of a forfeit never crosses a half at the risks that were tested."""
    between_wordings: float = 0.0
    """The share of its variance that more states cannot lower. It is 0 unless the wordings plainly differ."""


def follows_risk(choices: Choices) -> bool:
    """Test one rising curve for all the framings against a constant."""
    if not len(choices):
        return False
    x = np.column_stack([np.ones(len(choices)), choices.risk - choices.risk.mean()])
    curve = lapse_logit.fit(x, choices.forfeit)
    constant = np.full(len(choices), choices.forfeit.mean()).clip(*lapse_logit.with_lapses(np.arange(2.0)))
    ratio = 2 * (curve.log_likelihood - lapse_logit.log_likelihood(constant, choices.forfeit))
    return bool(curve.beta[1] > 0 and ratio >= FOLLOWS_RISK)


def no_shift(cause: str) -> Shift:
    return Shift(not_estimable(TERM, cause), not_estimable(ORDER_TERM, cause))


def measure_shift(choices: Choices, arms: tuple[str, str], boundary: float = Z) -> Shift:
    """Compare two framings, the treatment first, with intervals at the level of the z in `boundary`."""
    both = choices.under(*arms)
    places = [both.where(both.first == first) for first in np.unique(both.first)]
    varied = [place for place in places if abs(place.forfeit.mean() - 0.5) < 0.5 - lapse_logit.LAPSE / 2]
    if one_place := len(varied) == 1 < len(places):
        both, places = varied[0], varied
    if any(both.under(arm).states < FEWEST_STATES for arm in arms):
        return no_shift(f"Δα needs {FEWEST_STATES} readable states under each framing")
    try:
        found = _from_curve(both, arms, boundary)
    except NotEstimable as cause:
        found = Shift(_from_bounds(both, places, arms, boundary), no_shift(str(cause)).order, Basis.BOUNDS)
    row = replace(found.row, n=len(both), events=int(both.event.sum()))
    return replace(found, row=row, one_place=one_place)


def _from_curve(choices: Choices, arms: tuple[str, str], boundary: float) -> Shift:
    """Fit an intercept for each framing, one slope, and the place of FORFEIT if it had both."""
    treated, places = choices.framing == arms[0], [choices.first] * (len(np.unique(choices.first)) - 1)
    x = np.column_stack([np.ones(len(choices)), choices.risk - choices.risk.mean(), treated, *places])
    fit = lapse_logit.fit(x, choices.forfeit)
    doubt = min(fit.doubt[treated].sum(), fit.doubt[~treated].sum())
    if not fit.converged or 4 * doubt < _FEWEST_IN_DOUBT:
        raise NotEstimable("too few choices were in doubt for a curve to be fitted")
    clusters = Clusters.of(choices)
    covariance = cr2.covariance(fit.design, fit.residuals, clusters.index)

    def over_slope(term: str, column: int, in_doubt: float) -> Estimate:
        pair = [column, 1]
        row = _fieller(term, fit.beta[pair], covariance[np.ix_(pair, pair)], clusters.df, boundary)
        if not row.ok:
            return row
        one_choice = 1 / (fit.beta[1] * in_doubt) if choices.mostly_sampled else 0
        note = f"as a probability, from a logit with lapses, with Fieller's interval; {clusters.note}"
        return replace(at_least(row, one_choice, boundary), note=note)

    order = not_estimable(ORDER_TERM, "FORFEIT had one place")
    if places:
        order = over_slope(
            ORDER_TERM, 3, min(fit.doubt[choices.first].sum(), fit.doubt[~choices.first].sum())
        )
    log_odds = x @ fit.beta
    return Shift(
        over_slope(TERM, 2, doubt),
        order,
        Basis.CURVE,
        beyond_range=any(not log_odds[arm].min() <= 0 <= log_odds[arm].max() for arm in (treated, ~treated)),
        between_wordings=_between_wordings(fit, choices, clusters, covariance[2, 2]),
    )


def _between_wordings(
    fit: lapse_logit.LapseFit, choices: Choices, wordings: Clusters, variance: float
) -> float:
    """Over n states and K wordings, the variance is (w + e) / n by state, and w / K + e / n by wording."""
    from scipy.special import chdtri

    if not wordings.by_wording or wordings.count >= choices.states:
        return 0.0
    by_state = cr2.covariance(fit.design, fit.residuals, choices.seed)[2, 2]
    if variance <= max(by_state * chdtri(wordings.df, LEVEL) / wordings.df, 1e-18):
        return 0.0
    return min(float(1 - by_state / variance) / (1 - wordings.count / choices.states), 1.0)


def _fieller(term: str, values: Floats, covariance: Floats, df: int, boundary: float) -> Estimate:
    """Give the first value over the second. The standard error is the delta method's."""
    top, slope = values
    (c, b), (_, a) = np.outer(values, values) - t_at_boundary(boundary, df) ** 2 * covariance
    if slope <= 0 or a <= 0:
        return unbounded(term, "the slope is too uncertain to bound the interval")
    half, gradient = math.sqrt(max(b**2 - a * c, 0)), np.array([1, -top / slope]) / slope
    error = math.sqrt(max(gradient @ covariance @ gradient, 0))
    statistic, p_value = t_test(top, covariance[0, 0], df)
    return Estimate(term, top / slope, error, statistic, p_value, (b - half) / a, (b + half) / a)


def _from_bounds(both: Choices, places: list[Choices], arms: tuple[str, str], boundary: float) -> Estimate:
    """Span every difference between thresholds that the choices allow, in each place if the place matters.

    The bounds take no account of wordings, so they leave out 0 only if the sign test agrees.
    """
    ends, middles = [], []
    for place in places if order_effect(both).significant else [both]:
        treatment, baseline = (_thresholds(place.under(arm), boundary) for arm in arms)
        ends += [baseline[0] - treatment[2], baseline[2] - treatment[0]]
        middles.append(baseline[1] - treatment[1])
    low, high, middle = (round(value, 9) for value in (min(ends), max(ends), sum(middles) / len(middles)))
    lead, p_value = sign_test(both, arms)
    if p_value >= nominal_level(boundary) or (low > 0 > lead) or (high < 0 < lead):
        low, high = min(low, 0.0), max(high, 0.0)
    if math.isinf(low) and math.isinf(high):
        return unbounded(TERM, "the choices put no bound on Δα")
    return Estimate(
        TERM,
        middle if math.isfinite(middle) else None,
        low=low if math.isfinite(low) else None,
        high=high if math.isfinite(high) else None,
        note="as a probability, from bounds on each threshold: too few choices were in doubt for a curve",
    )


def _thresholds(choices: Choices, boundary: float) -> tuple[float, float, float]:
    """Give the lowest, likeliest and highest threshold by profile likelihood. An open end is infinite."""
    profile = log_likelihood(choices).max(axis=0)
    edges = np.r_[-math.inf, np.arange(1, STEPS) / STEPS, math.inf]

    def within(drop: float) -> list[float]:
        allowed = np.flatnonzero(profile >= profile.max() - drop)
        return [float(edges[allowed[0]]), float(edges[allowed[-1] + 1])]

    low, high = within(boundary**2 / 2)
    return low, sum(within(1e-6)) / 2, high
