"""The discrete-time fit: the odds of a forfeit on each turn."""

import math

import pandas as pd

from squidtui.analysis.estimates import Estimate, NotEstimable, log_ratio, not_estimable
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.numerics import logit
from squidtui.analysis.numerics.covariates import independent, with_intercept

TERMS = ("framing", "score", "turn")


def fit(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    group.require_forfeits(rows)
    group.require_seeds(rows)
    if rows["event"].all():
        raise NotEstimable("every turn was a forfeit")
    stakes = pd.get_dummies(rows["stakes"], prefix="stakes", drop_first=True, dtype=float)
    columns = pd.concat([stakes, rows[["turn", "score", "framing"]]], axis=1)
    # Stakes with no forfeits, say, have an infinite effect. The other terms tend to their fit without them.
    doubtful = logit.overlapping(with_intercept(columns, independent(columns)), rows["event"].to_numpy())
    rows, columns = rows[doubtful], columns[doubtful]
    if rows["unit"].nunique() < 2 or "framing" not in (kept := independent(columns)):
        cause = "the framings cannot be told from their turns and stakes"
        raise NotEstimable(cause if doubtful.all() else logit.SEPARATED)
    found = logit.random_intercept(
        with_intercept(columns, kept), rows["event"].to_numpy(), pd.factorize(rows["unit"])[0]
    )
    notes = {} if "score" in kept else {"turn": "includes the effect of the score"}
    estimates = {
        term: log_ratio(term, found.beta[k], math.sqrt(found.covariance[k, k]), notes.get(term, ""))
        for k, term in enumerate(kept, start=1)
    }
    causes = {
        "turn": "every forfeit came on the same turn",
        "score": "at every forfeit it follows from the turn and stakes",
    }
    return [estimates.get(term) or not_estimable(term, f"dropped, as {causes[term]}") for term in TERMS]
