"""The Zone A effect under several wordings, so that a quirk of words is not taken for a motive."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from squidtui.stats.estimates import WIDEST_LOG_RATIO, Estimate, NotEstimable, not_estimable, unbounded
from squidtui.stats.inference import t_estimate
from squidtui.stats.plan import FEWEST_WORDINGS
from squidtui.stats.sizing import EVENTS_FOR_EACH_COVARIATE
from squidtui.studies.sessions.fits import cox, selections
from squidtui.studies.sessions.fits.selections import sampled_wordings
from squidtui.studies.sessions.groups import Group

CLUSTERED = "cox_zone_a_clustered"
SIGNS = "sign_test"


def clustered(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    group.require_forfeits(rows)
    wordings, wording = sampled_wordings(group, rows)
    if wordings < FEWEST_WORDINGS:
        raise NotEstimable(f"needs {FEWEST_WORDINGS} wordings of each framing")
    found, _ = cox.robust(group, rows.assign(unit=wording))
    if found.estimate is None or found.std_error is None:
        return [found]
    note = f"{wordings} wordings; t on {wordings - 1} degrees of freedom"
    row = t_estimate("framing", found.estimate, found.std_error, wordings - 1, note)
    if max(abs(row.low or 0), abs(row.high or 0)) >= WIDEST_LOG_RATIO:
        return [unbounded("framing")]
    return [replace(row, is_log_ratio=True)]


def signs(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    """Count the wordings in which each framing had more forfeits a turn. With few, count seeds and stakes.

    It is an exact permutation test, so it serves where one framing has no forfeits, and at any look.
    """
    group.require_forfeits(rows, in_both_arms=False)
    cox.informative(rows, ["framing"])
    wordings, wording = sampled_wordings(group, rows)
    if wordings >= FEWEST_WORDINGS:
        sets, name = [wording], "wordings"
    elif group.has_seeds:
        sets, name = [rows["unit"], rows["stakes"]], "matched pairs"
    else:
        raise NotEstimable("the data have no seed column")
    rates = rows.groupby([*sets, rows["framing"]])["event"].mean().unstack().dropna()
    if rates.empty:
        raise NotEstimable(f"no {name} have turns under both framings")
    more, fewer = int((rates[1] > rates[0]).sum()), int((rates[1] < rates[0]).sum())
    tail = sum(math.comb(more + fewer, k) for k in range(min(more, fewer) + 1)) / 2 ** (more + fewer)
    treatment, baseline = group.contrast.arms
    note = f"of {len(rates)} {name}, {more} lean to {treatment} and {fewer} to {baseline}"
    return [Estimate("framing", statistic=float(more - fewer), p_value=min(2 * tail, 1.0), note=note)]


EACH_WORDING = "cox_zone_a_wording"
DIFFERENCE = "framing:wording"


def worded(group: Group) -> pd.DataFrame:
    """Return the Zone A turns, each with its seed's wording in `level`."""
    sessions = group.sessions[group.sessions["wording"] != ""]
    arms = (sessions[sessions["arm"] == arm] for arm in group.contrast.arms)
    varied = [rows for rows in arms if rows["wording"].nunique() > 1]
    if not varied:
        raise NotEstimable("each framing has one wording")
    # A framing with one wording is compared, seed by seed, with each wording of the other.
    levels = pd.concat(varied).groupby("unit")["wording"].agg(lambda seen: " against ".join(seen.unique()))
    rows = selections.zone_a(group)
    return rows.assign(level=rows["unit"].map(levels)).dropna(subset="level")


def each_wording(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    estimates = []
    for name in sorted(set(rows["level"]), key=lambda name: (len(name), name)):
        own = rows[rows["level"] == name]
        try:
            found, score = cox.frailty(group, own)
        except NotEstimable as cause:
            found = score = replace(not_estimable("", str(cause)), only_side=selections.only_side(own))
        level, events = f"wording {name}", int(own["event"].sum())
        found = replace(found, term=f"framing[{level}]", level=level, n=len(own), events=events)
        estimates.append(found.flag_if_few_events(EVENTS_FOR_EACH_COVARIATE * (1 + score.ok)))
    return [*estimates, _difference(estimates)]


def _difference(estimates: list[Estimate]) -> Estimate:
    """Cochran's Q. No seed has two wordings, so the estimates are independent."""
    from scipy.special import chdtrc

    if len(estimates) < 2 or not all(estimate.ok for estimate in estimates):
        return not_estimable(DIFFERENCE, "needs an estimate for each of two or more wordings")
    values, errors = np.array([(estimate.estimate, estimate.std_error) for estimate in estimates], float).T
    q = float((((values - np.average(values, weights=errors**-2)) / errors) ** 2).sum())
    p_value = float(chdtrc(len(estimates) - 1, q))
    return Estimate(DIFFERENCE, statistic=q, p_value=p_value, note="do the wordings differ? Cochran's Q")
