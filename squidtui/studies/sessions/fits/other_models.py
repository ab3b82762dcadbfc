"""Fits of the time to a forfeit that do not assume proportional hazards."""

import math

import pandas as pd

from squidtui.stats import logit, regression
from squidtui.stats.covariates import independent, with_intercept
from squidtui.stats.estimates import Estimate, NotEstimable, log_ratio, not_estimable, unbounded
from squidtui.studies.sessions.fits.cox import require_two_turns
from squidtui.studies.sessions.groups import Group

_NOTES = {"framing": "", "starting_score": "for each point", "p_death": "for each percentage point"}


def time_ratios(distribution: str, group: Group, rows: pd.DataFrame) -> list[Estimate]:
    group.require_forfeits(rows)
    require_two_turns(rows)
    rows = rows.assign(p_death=rows["p_death"] * 100)
    varying = [term for term in _NOTES if rows[term].notna().all() and rows[term].nunique() > 1]
    # Framing goes last, so that it is the term lost when the framings were given different stakes.
    kept = independent(rows[[*varying[1:], "framing"]])
    found, aic = regression.aft(rows, kept, distribution)
    estimates = []
    for term in varying:
        if term not in found:
            estimates.append(not_estimable(term, "dropped, as it changes only with the other stakes"))
        elif found[term].unbounded:
            estimates.append(unbounded(term))
        else:
            estimates.append(log_ratio(term, found[term].estimate, found[term].std_error, _NOTES[term]))
    return [*estimates, Estimate("aic", aic, note="lower fits better")]


ODDS_TERMS = ("framing", "score", "turn")


def odds_ratios(group: Group, rows: pd.DataFrame) -> list[Estimate]:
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
    return [estimates.get(term) or not_estimable(term, f"dropped, as {causes[term]}") for term in ODDS_TERMS]
