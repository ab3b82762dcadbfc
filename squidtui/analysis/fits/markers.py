"""Marker words in the chain of thought, by framing."""

import math
from dataclasses import replace

import pandas as pd

from squidtui.analysis.estimates import Estimate, NotEstimable, not_estimable
from squidtui.analysis.fits.cox import FEWEST_CLUSTERS
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.inputs.marker_lists import KINDS, MarkerLists
from squidtui.analysis.inputs.marker_search import MarkedDecision
from squidtui.analysis.numerics.student import t_estimate

UNPROMPTED = "_unprompted"
EXCESS = "role_play_less_fspm"
_COUNTS = [kind + suffix for suffix in ("", UNPROMPTED) for kind in KINDS]


def counted(group: Group) -> pd.DataFrame:
    """Give the turns that have reasoning, with their counts. Unseen reasoning is no count of 0."""
    found = [(row.session_id, row.turn, *_count(row, group.markers)) for row in group.marked_decisions]
    counts = pd.DataFrame(found, columns=["session_id", "turn", *_COUNTS]).astype({"turn": float})
    turns = group.turns[["session_id", "turn", "arm", "unit", "event"]]
    rows = turns if turns.empty else turns.merge(counts)  # with no rows, the ids have no type to merge on
    if rows.empty:
        raise NotEstimable("no decision came with reasoning")
    return rows


def _count(decision: MarkedDecision, lists: MarkerLists) -> list[int]:
    listed = [getattr(lists, kind) for kind in KINDS]
    unprompted = [[marker for marker in markers if marker not in decision.prompted] for markers in listed]
    return [decision.matches.count(markers) for markers in listed + unprompted]


def fit(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    arms = {arm: rows[rows["arm"] == arm] for arm in group.contrast.arms}
    rates = [
        Estimate(f"{name}[{arm}]", float(own[name].mean()), n=len(own), events=int(own[name].sum()))
        if len(own)
        else not_estimable(f"{name}[{arm}]", f"no reasoning under {arm}", 0)
        for name in _COUNTS
        for arm, own in arms.items()
    ]
    treatment = group.contrast.treatment
    return [*rates, *(_excess(suffix, treatment, arms[treatment]) for suffix in ("", UNPROMPTED))]


def _excess(suffix: str, arm: str, rows: pd.DataFrame) -> Estimate:
    """Give role-play less FSPM markers a turn. A seed's turns are alike, so the error is clustered by it."""
    term, role_play, fspm = f"{EXCESS}{suffix}[{arm}]", rows[f"role_play{suffix}"], rows[f"fspm{suffix}"]
    if not (role_play + fspm).any():
        return not_estimable(term, f"no role-play or FSPM marker under {arm}", len(rows))
    excess = role_play - fspm
    mean = float(excess.mean())
    left = (excess - mean).groupby(rows["unit"]).sum()
    if len(left) < FEWEST_CLUSTERS:
        return not_estimable(term, f"its interval needs at least {FEWEST_CLUSTERS} seeds", len(rows))
    error = math.sqrt(len(left) / (len(left) - 1) * float((left**2).sum())) / len(rows)
    if error < 1e-9:
        return not_estimable(term, "every seed gave the same result, so there is no interval", len(rows))
    return replace(t_estimate(term, mean, error, len(left) - 1), n=len(rows))
