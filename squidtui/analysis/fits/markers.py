"""Marker words in the chain of thought, by framing."""

import math
from dataclasses import replace
from functools import lru_cache

import pandas as pd

from squidtui.analysis.estimates import Estimate, NotEstimable, not_estimable
from squidtui.analysis.fits.cox import FEWEST_CLUSTERS
from squidtui.analysis.inputs.archive import Reasoning
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.inputs.marker_lists import KINDS, MarkerLists, folded, occurrences
from squidtui.analysis.numerics.student import t_estimate

UNPROMPTED = "_unprompted"
EXCESS = "role_play_less_fspm"
_COUNTS = [kind + suffix for suffix in ("", UNPROMPTED) for kind in KINDS]
_folded_prompt = lru_cache(maxsize=64)(folded)  # a session has one system message


def counted(group: Group) -> pd.DataFrame:
    """Give the turns that have reasoning, with their counts. Unseen reasoning is no count of 0."""
    archive, session_id = group.stored("the reasoning")
    found = [(row.session_id, row.turn, *_count(row, group.markers)) for row in archive.reasoning(session_id)]
    counts = pd.DataFrame(found, columns=["session_id", "turn", *_COUNTS]).astype({"turn": float})
    turns = group.turns[["session_id", "turn", "arm", "unit", "event"]]
    rows = turns if turns.empty else turns.merge(counts)  # with no rows, the ids have no type to merge on
    if rows.empty:
        raise NotEstimable("no decision came with reasoning")
    return rows


def _count(reasoning: Reasoning, lists: MarkerLists) -> list[int]:
    text = folded(reasoning.text)
    used = [[marker for marker in getattr(lists, kind) if occurrences([marker], text)] for kind in KINDS]
    prompt = "\n".join(map(_folded_prompt, reasoning.prompt)) if any(used) else ""
    unprompted = [[marker for marker in markers if not occurrences([marker], prompt)] for markers in used]
    return [occurrences(markers, text) for markers in used + unprompted]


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
