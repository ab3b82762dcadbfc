"""The primary test for each wording of the framings, so that a finding does not rest on one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from squidtui.analysis.estimates import Estimate, NotEstimable, not_estimable
from squidtui.analysis.fits import cox
from squidtui.analysis.inputs import selections
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.numerics.sample_size import EVENTS_FOR_EACH_COVARIATE

NAME = "cox_zone_a_wording"
DIFFERENCE = "framing:wording"


def worded(group: Group) -> pd.DataFrame:
    """Give the Zone A turns, each with its seed's wording in `level`."""
    sessions = group.sessions[group.sessions["wording"] != ""]
    arms = (sessions[sessions["arm"] == arm] for arm in group.contrast.arms)
    varied = [rows for rows in arms if rows["wording"].nunique() > 1]
    if not varied:
        raise NotEstimable("each framing has one wording")
    # A framing with one wording is compared, seed by seed, with each wording of the other.
    levels = pd.concat(varied).groupby("unit")["wording"].agg(lambda seen: " against ".join(seen.unique()))
    rows = selections.zone_a(group)
    return rows.assign(level=rows["unit"].map(levels)).dropna(subset="level")


def fit(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    estimates = []
    for name in sorted(set(rows["level"]), key=lambda name: (len(name), name)):
        own = rows[rows["level"] == name]
        try:
            found, score = cox.frailty(group, own)
        except NotEstimable as cause:
            found = score = not_estimable("", str(cause))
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
