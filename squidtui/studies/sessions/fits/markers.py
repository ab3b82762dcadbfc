"""Marker words in the reasoning: their rates under each framing, and which ones a framing brings out."""

import math
from collections import defaultdict
from dataclasses import replace

import pandas as pd

from squidtui.stats.estimates import Estimate, NotEstimable, not_estimable
from squidtui.stats.inference import t_estimate
from squidtui.studies.sessions.fits import selections
from squidtui.studies.sessions.fits.cox import FEWEST_CLUSTERS
from squidtui.studies.sessions.groups import Group
from squidtui.studies.sessions.marker_words import KINDS, MarkedDecision, MarkerLists, measurable

UNPROMPTED = "_unprompted"
EXCESS = "role_play_less_fspm"
_OTHER_SCRIPT = "not measurable, since the list is in another script than the reasoning"
_COUNTS = [kind + suffix for suffix in ("", UNPROMPTED) for kind in KINDS]


def counted(group: Group) -> pd.DataFrame:
    """Return the turns that have reasoning, with their counts. Unseen reasoning is no count of 0."""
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


def rates(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    arms = {arm: rows[rows["arm"] == arm] for arm in group.contrast.arms}
    rates = [_rate(name, arm, own) for name in _COUNTS for arm, own in arms.items()]
    treatment = group.contrast.treatment
    return [*rates, *(_excess(suffix, treatment, arms[treatment]) for suffix in ("", UNPROMPTED))]


def _excess(suffix: str, arm: str, rows: pd.DataFrame) -> Estimate:
    """Count role-play less FSPM markers a turn. A seed's turns are alike, so errors cluster by seed."""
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


SHIFT = "marker_shift"
_SHIFTED = ("role_play", "fspm", EXCESS)
SHIFT_TERMS = ROLE_PLAY, FSPM, ROLE_PLAY_LESS_FSPM = tuple(f"framing[{name}]" for name in _SHIFTED)


def unprompted(group: Group) -> pd.DataFrame:
    """Return the turns that have reasoning, with their counts.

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


def shift(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    group.require_arms(rows, "reasoning")
    if not (rows["role_play"] + rows["fspm"]).any():
        raise NotEstimable("no unprompted role-play or FSPM marker under either framing")
    cluster_of, kind = selections.of_sessions(group)
    rows = rows.assign(cluster=cluster_of[rows["session"].to_numpy()])
    if rows.groupby("arm")["cluster"].nunique().min() < FEWEST_CLUSTERS:
        raise NotEstimable(f"its interval needs at least {FEWEST_CLUSTERS} {kind}s")
    rows[EXCESS] = rows["role_play"] - rows["fspm"]
    return [_difference(term, rows, name, kind) for term, name in zip(SHIFT_TERMS, _SHIFTED, strict=True)]


def _difference(term: str, rows: pd.DataFrame, name: str, kind: str) -> Estimate:
    """Return the treatment's mean less the baseline's, with a clustered t interval."""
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
