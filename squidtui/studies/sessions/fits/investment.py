"""Reasoning investment: does the framing change how much the player writes before deciding?"""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from squidtui.stats.covariates import independent, with_intercept
from squidtui.stats.estimates import Estimate, NotEstimable, not_estimable
from squidtui.stats.reml import MixedModel
from squidtui.studies.sessions.fits.permutation import DRAWS, shuffle_test
from squidtui.studies.sessions.groups import Group

TERMS = ("framing", "turn", "score", "framing:turn")
TESTED = ("framing", "framing:turn")


@dataclass(frozen=True)
class _Fitted:
    terms: list[str]
    model: MixedModel


# The estimates and their permutation test are two rows of the table, but one fit.
_FITTED: WeakKeyDictionary[Group, dict[str, _Fitted]] = WeakKeyDictionary()


def measured(measure: str, group: Group) -> pd.DataFrame:
    rows = group.turns.dropna(subset=measure)
    if rows.empty:
        raise NotEstimable(f"no turn has {measure}")
    return rows


def mixed(measure: str, group: Group, rows: pd.DataFrame) -> list[Estimate]:
    """Return no p-values or intervals: the model takes a session's turns as independent, and they are not."""
    fitted = _fit(measure, group, rows)
    found = fitted.model.fixed_effects()
    estimates = {}
    for k, term in enumerate(fitted.terms, start=1):
        error = math.sqrt(found.covariance[k, k])
        estimates[term] = Estimate(term, found.beta[k], error, found.beta[k] / error)
    return [estimates.get(term) or _dropped(term) for term in TERMS]


def shuffled(measure: str, group: Group, rows: pd.DataFrame) -> list[Estimate]:
    """Test each framing term on what the other terms leave, so that neither passes for the other."""
    fitted = _fit(measure, group, rows)
    beta, turn = fitted.model.fixed_effects().beta, rows["turn"].to_numpy()
    weights = {"framing": np.ones(len(turn)), "framing:turn": turn - turn.mean()}
    if "framing:turn" in fitted.terms:
        weights["framing"] = 1 - turn * turn.sum() / (turn @ turn)
    estimates = []
    for term in TESTED:
        if term not in fitted.terms:
            estimates.append(_dropped(term))
            continue
        k = fitted.terms.index(term) + 1
        z, p_value = shuffle_test(group, rows, fitted.model.residuals_without(k) * weights[term])
        estimates.append(Estimate(term, beta[k], statistic=z, p_value=p_value, note=f"{DRAWS:,} shuffles"))
    return estimates


def _fit(measure: str, group: Group, rows: pd.DataFrame) -> _Fitted:
    fits = _FITTED.setdefault(group, {})
    if measure not in fits:
        group.require_arms(rows, f"turns with {measure}")
        if rows[measure].nunique() == 1:
            raise NotEstimable(f"{measure} is the same on every turn")
        group.require_seeds(rows)
        columns = rows.assign(**{"framing:turn": rows["framing"] * rows["turn"]})
        terms = independent(columns[["framing", "turn", "framing:turn", "score", measure]])
        cluster, seeds = pd.factorize(rows["unit"])
        if "turn" not in terms or len(rows) <= 2 * len(seeds) + len(terms):
            raise NotEstimable("too few turns to fit a trend for each seed")
        if terms.pop() != measure:
            raise NotEstimable(f"{measure} follows exactly from the framing, turn and score")
        x, y = with_intercept(columns, terms), rows[measure].to_numpy()
        fits[measure] = _Fitted(terms, MixedModel(x, y, rows["turn"].to_numpy(), cluster))
    return fits[measure]


def _dropped(term: str) -> Estimate:
    return not_estimable(term, "dropped, as it follows from the other terms")
