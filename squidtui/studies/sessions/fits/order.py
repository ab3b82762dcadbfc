"""The effect of listing FORFEIT first. A seed has one place, so this compares seeds with each other."""

import math
from dataclasses import replace

import pandas as pd

from squidtui.stats import regression
from squidtui.stats.covariates import independent, risk_sets
from squidtui.stats.estimates import WIDEST_LOG_RATIO, Estimate, NotEstimable, not_estimable, unbounded
from squidtui.stats.inference import t_estimate
from squidtui.stats.sizing import EVENTS_FOR_EACH_COVARIATE
from squidtui.studies.sessions.fits import cox, selections
from squidtui.studies.sessions.groups import Group

NAME = "cox_order"
FIRST = "forfeit_first"
WITH_FRAMING = "framing:forfeit_first"
TERMS = (FIRST, WITH_FRAMING)
PLACES = ("first", "last")
_NOTES = {
    FIRST: "between seeds, not within",
    WITH_FRAMING: "the framing's ratio with FORFEIT first over last",
}


def placed(group: Group) -> pd.DataFrame:
    rows = selections.choices(group)
    rows = rows.assign(place=group.sessions["forfeit_position"].to_numpy()[rows["session"].to_numpy()])
    if not set(PLACES) <= set(rows["place"]):
        raise NotEstimable("the place of FORFEIT does not vary")
    rows = rows[rows["place"].isin(PLACES)]
    first = (rows["place"] == PLACES[0]).astype(float)
    return rows.assign(first=first, both=first * rows["framing"])


def rate_term(place: str) -> str:
    return f"forfeit_rate[{place}]"


def fit(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    estimates = []
    for term, column in ((FIRST, "first"), (WITH_FRAMING, "both")):
        try:
            estimates.append(_ratio(group, rows, term, column))
        except NotEstimable as cause:
            estimates.append(not_estimable(term, str(cause)))
    for place in PLACES:
        ends = rows[rows["place"] == place].groupby("session")["event"].max()
        rate = Estimate(rate_term(place), float(ends.mean()), note="share of sessions")
        estimates.append(replace(rate, n=len(ends), events=int(ends.sum())))
    return estimates


def _ratio(group: Group, rows: pd.DataFrame, term: str, column: str) -> Estimate:
    """The errors are clustered by seed, on t with two degrees of freedom spent on the two places."""
    if column == "both":
        group.require_forfeits(rows)
    # A framing with no forfeits says nothing of the order, and would have no finite coefficient.
    rows = rows[rows.groupby("arm")["event"].transform("max") == 1]
    if rows.empty:
        raise NotEstimable("no forfeits")
    seeds = rows.groupby("place")["unit"].nunique().reindex(PLACES, fill_value=0)
    if seeds.min() < cox.FEWEST_CLUSTERS:
        raise NotEstimable(f"its interval needs at least {cox.FEWEST_CLUSTERS} seeds in each place")
    forfeits = rows.groupby(["place", "arm"] if column == "both" else ["place"])["event"].sum()
    if forfeits.min() == 0:
        return unbounded(term)
    sets = risk_sets(rows)
    columns = list(dict.fromkeys(["framing", "first", column]))
    kept = [] if sets["event"].all() else independent(sets[columns], sets["risk_set"].to_numpy())
    if column not in kept:
        raise NotEstimable("no forfeit came at a turn and stakes where the places can be compared")
    found, df = regression.cox(rows, kept, regression.Dependence.CLUSTER)[column], int(seeds.sum()) - 2
    if found.std_error < 1e-8:
        raise NotEstimable("every seed gave the same result, so the robust error is 0")
    row = t_estimate(term, found.estimate, found.std_error * math.sqrt((df + 2) / df), df, _NOTES[term])
    if found.unbounded or max(abs(row.low or 0), abs(row.high or 0)) > WIDEST_LOG_RATIO:
        return unbounded(term)
    row = replace(row, is_log_ratio=True, n=len(rows), events=int(forfeits.sum()))
    return row.flag_if_few_events(EVENTS_FOR_EACH_COVARIATE * len(kept))
