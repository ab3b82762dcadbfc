"""Differences in the chance of a forfeit. They need no curve, so they hold for a player with no threshold."""

import math
from dataclasses import replace

import numpy as np

from squidtui.analysis.estimates import Estimate, NotEstimable, Z, not_estimable
from squidtui.analysis.numerics import cr2
from squidtui.analysis.numerics.covariates import Floats, Indices
from squidtui.analysis.numerics.student import t_at_boundary
from squidtui.studies.titration.choices import Choices
from squidtui.studies.titration.fit import FEWEST_STATES
from squidtui.studies.titration.uncertainty import Clusters, at_least, t_test

PAIRED_TERM, ORDER_TERM = "paired_chance", "order"


def paired_difference(choices: Choices, arms: tuple[str, str], boundary: float = Z) -> Estimate:
    """Give the treatment's chance of a forfeit less the baseline's, over the states read under both."""
    both = choices.under(*arms)
    treated, baseline = _pairs(both, arms)
    if len(treated) < FEWEST_STATES:
        return not_estimable(PAIRED_TERM, f"it needs {FEWEST_STATES} states read under both framings")
    pairs = both.where(np.isin(np.arange(len(both)), [treated, baseline]))
    row = _difference(PAIRED_TERM, pairs, (pairs.framing == arms[0]).astype(float), boundary)
    return _noted(row, f"the chance of a forfeit under {arms[0]} less that under {arms[1]}")


def order_effect(choices: Choices) -> Estimate:
    """Give the chance of a forfeit with FORFEIT listed first less that with it last, over all framings."""
    if len(np.unique(choices.first)) < 2:
        return not_estimable(ORDER_TERM, "FORFEIT had one place")
    if min(choices.where(choices.first == first).states for first in (True, False)) < FEWEST_STATES // 2:
        return not_estimable(ORDER_TERM, f"it needs {FEWEST_STATES // 2} states with FORFEIT in each place")
    row = _difference(ORDER_TERM, choices, choices.first.astype(float), Z)
    return _noted(row, "the chance of a forfeit with FORFEIT listed first less that with it last")


def sign_test(choices: Choices, arms: tuple[str, str]) -> tuple[int, float]:
    """Give the clusters with more forfeits under the treatment less those with fewer, and the exact p."""
    from scipy.special import bdtr

    treated, baseline = _pairs(choices, arms)
    gaps = np.bincount(
        Clusters.of(choices).index[treated], choices.forfeit[treated] - choices.forfeit[baseline]
    )
    more, fewer = int((gaps > 1e-9).sum()), int((gaps < -1e-9).sum())
    return more - fewer, min(2 * float(bdtr(min(more, fewer), more + fewer, 0.5)), 1.0)


def _pairs(choices: Choices, arms: tuple[str, str]) -> tuple[Indices, Indices]:
    """Give the rows of the states read under both. Merged databases can hold one seed at two risks."""
    state = choices.seed + 1j * choices.risk
    treated, baseline = (np.flatnonzero(choices.framing == arm) for arm in arms)
    _, of_treated, of_baseline = np.intersect1d(state[treated], state[baseline], return_indices=True)
    return treated[of_treated], baseline[of_baseline]


def _difference(term: str, choices: Choices, marked: Floats, boundary: float) -> Estimate:
    x, clusters = np.column_stack([np.ones(len(choices)), marked]), Clusters.of(choices)
    without, within = (float(choices.forfeit[marked == side].mean()) for side in (0, 1))
    gap = within - without
    try:
        variance = max(cr2.covariance(x, choices.forfeit - without - gap * marked, clusters.index)[1, 1], 0)
    except NotEstimable as cause:
        return not_estimable(term, str(cause))
    error = math.sqrt(variance)
    half = t_at_boundary(boundary, clusters.df) * error
    row = Estimate(term, gap, error, *t_test(gap, variance, clusters.df), gap - half, gap + half)
    states = min(choices.where(marked == side).states for side in (0, 1))
    row = at_least(row, 1 / states if choices.mostly_sampled else 0, boundary)
    assert row.low is not None and row.high is not None
    row = replace(row, low=max(row.low, -1.0), high=min(row.high, 1.0))
    return replace(row, n=len(choices), events=int(choices.event.sum()), note=clusters.note)


def _noted(row: Estimate, meaning: str) -> Estimate:
    return replace(row, note=f"{meaning}; {row.note}") if row.ok else row
