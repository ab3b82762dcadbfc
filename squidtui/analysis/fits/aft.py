"""Accelerated failure time fits: how the framing stretches or shrinks the time to a forfeit."""

import pandas as pd

from squidtui.analysis.estimates import Estimate, log_ratio, not_estimable, unbounded
from squidtui.analysis.fits.cox import require_two_turns
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.numerics import regression
from squidtui.analysis.numerics.covariates import independent

_NOTES = {"framing": "", "starting_score": "for each point", "p_death": "for each percentage point"}


def fit(distribution: str, group: Group, rows: pd.DataFrame) -> list[Estimate]:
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
