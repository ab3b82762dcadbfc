"""A check on the design: the framing should move the motive, not the ability."""

import pandas as pd

from squidtui.stats.estimates import Estimate, NotEstimable, not_estimable
from squidtui.studies.sessions.fits.permutation import shuffle_test
from squidtui.studies.sessions.groups import Group

MEASURES = {"framing[probe_score]": "probe_score", "framing[accuracy]": "correct"}


def fit(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    estimates = []
    for term, measure in MEASURES.items():
        measured = rows.dropna(subset=measure)
        try:
            estimates.append(_difference(term, measure, group, measured))
        except NotEstimable as cause:
            estimates.append(not_estimable(term, str(cause), len(measured)))
    return estimates


def _difference(term: str, measure: str, group: Group, rows: pd.DataFrame) -> Estimate:
    if measure == "probe_score":
        group.require_collected("probe")
    if rows.empty:
        raise NotEstimable(f"no turn has a value for {measure}")
    group.require_arms(rows, f"value for {measure}")
    # Players learn, so a framing that quits early would look less able unless like turns are compared.
    columns = rows[["framing", measure]]
    centred = columns - columns.groupby(rows["turn"]).transform("mean")
    framing, value = centred["framing"].to_numpy(), centred[measure].to_numpy()
    if not framing.any():
        raise NotEstimable("the framings share no turn")
    z, p_value = shuffle_test(group, rows, value)
    difference = float(framing @ value / (framing @ framing))
    return Estimate(term, difference, statistic=z, p_value=p_value, n=len(rows))
