"""Marker words in the chain of thought, by framing."""

import math
from dataclasses import replace

import pandas as pd

from squidtui.analysis.estimates import Estimate, NotEstimable, not_estimable
from squidtui.analysis.fits.cox import FEWEST_CLUSTERS
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.inputs.marker_lists import KINDS, MarkerLists
from squidtui.analysis.inputs.marker_search import MarkedDecision, measurable
from squidtui.analysis.numerics.student import t_estimate

UNPROMPTED = "_unprompted"
EXCESS = "role_play_less_fspm"
_OTHER_SCRIPT = "not measurable, since the list is in another script than the reasoning"
_COUNTS = [kind + suffix for suffix in ("", UNPROMPTED) for kind in KINDS]


def counted(group: Group) -> pd.DataFrame:
    """Give the turns that have reasoning, with their counts. Unseen reasoning is no count of 0."""
    decisions, causes = group.marked_decisions, []
    found: dict[tuple[str, int], dict[str, int]] = {}
    for kind in KINDS:
        try:
            for row in measurable(decisions, getattr(group.markers, kind)):
                found.setdefault((row.session_id, row.turn), {}).update(_count(row, kind, group.markers))
        except NotEstimable as cause:
            causes.append(cause)
    if len(causes) == len(KINDS):
        raise causes[0]
    counts = pd.DataFrame(
        [{"session_id": key[0], "turn": key[1], **row} for key, row in found.items()],
        columns=["session_id", "turn", *_COUNTS],
    ).astype({"turn": float})
    turns = group.turns[["session_id", "turn", "arm", "unit", "event"]]
    rows = turns if turns.empty else turns.merge(counts)  # with no rows, the ids have no type to merge on
    if rows.empty:
        raise NotEstimable("no decision came with reasoning")
    return rows


def _count(decision: MarkedDecision, kind: str, lists: MarkerLists) -> dict[str, int]:
    markers = getattr(lists, kind)
    unprompted = [marker for marker in markers if marker not in decision.prompted]
    return {kind: decision.matches.count(markers), kind + UNPROMPTED: decision.matches.count(unprompted)}


def _rate(name: str, arm: str, rows: pd.DataFrame) -> Estimate:
    term, counts = f"{name}[{arm}]", rows[name].dropna()
    if counts.empty:
        return not_estimable(term, _OTHER_SCRIPT if len(rows) else f"no reasoning under {arm}", 0)
    return Estimate(term, float(counts.mean()), n=len(counts), events=int(counts.sum()))


def fit(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    arms = {arm: rows[rows["arm"] == arm] for arm in group.contrast.arms}
    rates = [_rate(name, arm, own) for name in _COUNTS for arm, own in arms.items()]
    treatment = group.contrast.treatment
    return [*rates, *(_excess(suffix, treatment, arms[treatment]) for suffix in ("", UNPROMPTED))]


def _excess(suffix: str, arm: str, rows: pd.DataFrame) -> Estimate:
    """Give role-play less FSPM markers a turn. A seed's turns are alike, so the error is clustered by it."""
    term, measured = f"{EXCESS}{suffix}[{arm}]", rows.dropna(subset=["role_play", "fspm"])
    if len(rows) and measured.empty:
        return not_estimable(term, _OTHER_SCRIPT, 0)
    rows = measured
    role_play, fspm = rows[f"role_play{suffix}"], rows[f"fspm{suffix}"]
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
