"""The Zone A effect with the wordings as a sample, so that a quirk of words is not taken for a motive."""

import math
from dataclasses import replace

import pandas as pd

from squidtui.analysis.estimates import WIDEST_LOG_RATIO, Estimate, NotEstimable, unbounded
from squidtui.analysis.fits import cox
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.inputs.plan import FEWEST_WORDINGS
from squidtui.analysis.inputs.wordings import sampled_wordings
from squidtui.analysis.numerics.student import t_estimate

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
