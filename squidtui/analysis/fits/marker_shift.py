"""Which marker words the framing brings out, leaving aside those that either framing's prompt holds."""

import math
from collections import defaultdict
from dataclasses import replace

import pandas as pd

from squidtui.analysis.estimates import Estimate, NotEstimable
from squidtui.analysis.fits.cox import FEWEST_CLUSTERS
from squidtui.analysis.fits.markers import EXCESS
from squidtui.analysis.inputs import clusters
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.inputs.marker_search import measurable
from squidtui.analysis.numerics.student import t_estimate

NAME = "marker_shift"
_COUNTS = ("role_play", "fspm", EXCESS)
TERMS = ROLE_PLAY, FSPM, ROLE_PLAY_LESS_FSPM = tuple(f"framing[{name}]" for name in _COUNTS)


def counted(group: Group) -> pd.DataFrame:
    """Give the turns that have reasoning, with their counts.

    A word in any prompt of a seed is left out under both framings. Left out under one, it would be a
    difference by itself.
    """
    lists = (group.markers.sure_role_play, group.markers.fspm)
    seed_of = dict(zip(group.sessions["session_id"], group.sessions["unit"], strict=True))
    prompted: dict[int, set[str]] = defaultdict(set)
    decisions = measurable([row for row in group.marked_decisions if row.session_id in seed_of], *lists)
    for row in decisions:
        prompted[seed_of[row.session_id]].update(row.prompted)
    found = []
    for row in decisions:
        left_out = prompted[seed_of[row.session_id]]
        kept = ([marker for marker in markers if marker not in left_out] for markers in lists)
        found.append((row.session_id, row.turn, *map(row.matches.count, kept)))
    counts = pd.DataFrame(found, columns=["session_id", "turn", "role_play", "fspm"]).astype({"turn": float})
    turns = group.turns[["session_id", "turn", "session", "arm", "framing", "event"]]
    rows = turns if turns.empty else turns.merge(counts)  # with no rows, the ids have no type to merge on
    if rows.empty:
        raise NotEstimable("no decision came with reasoning")
    return rows


def fit(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    group.require_arms(rows, "reasoning")
    if not (rows["role_play"] + rows["fspm"]).any():
        raise NotEstimable("no unprompted role-play or FSPM marker under either framing")
    cluster_of, kind = clusters.of_sessions(group)
    rows = rows.assign(cluster=cluster_of[rows["session"].to_numpy()])
    if rows.groupby("arm")["cluster"].nunique().min() < FEWEST_CLUSTERS:
        raise NotEstimable(f"its interval needs at least {FEWEST_CLUSTERS} {kind}s")
    rows[EXCESS] = rows["role_play"] - rows["fspm"]
    return [_difference(term, rows, name, kind) for term, name in zip(TERMS, _COUNTS, strict=True)]


def _difference(term: str, rows: pd.DataFrame, name: str, kind: str) -> Estimate:
    """Give the treatment's mean less the baseline's, with a clustered t interval."""
    by_arm = rows.groupby("framing")[name]
    weight = (2 * rows["framing"] - 1) / by_arm.transform("size")
    pulls = (weight * (rows[name] - by_arm.transform("mean"))).groupby(rows["cluster"]).sum()
    error = math.sqrt(len(pulls) / (len(pulls) - 1) * float((pulls**2).sum()))
    difference = float((weight * rows[name]).sum())
    if error < 1e-9:
        note = f"markers a turn; every {kind} gave the same, so there is no interval"
        return Estimate(term, round(difference, 12), n=len(rows), note=note)
    found = t_estimate(term, difference, error, len(pulls) - 1, f"markers a turn, clustered by {kind}")
    return replace(found, n=len(rows))
