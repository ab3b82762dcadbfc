"""After a pilot: is the design worth a main run, what should change, and how large must the run be?"""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

import numpy as np

from squidtui.analysis.estimates import NotEstimable
from squidtui.analysis.formatting import ratio_with_interval
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs import selections
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.numerics import zones
from squidtui.analysis.numerics.sample_size import SampleSize, sample_size
from squidtui.analysis.numerics.stopping import USUAL_TURNS
from squidtui_engine.stakes import percent
from squidtui_engine.task import MAX_TURNS

PLANNING_RATIOS = (1.5, 2.0, 2.5)
_DESIGN_STARTS = (30, 40, 50)


class Call(StrEnum):
    """In rising order of precedence: a verdict is the last of these that any measure gets."""

    GO = "go"
    UNDECIDED = "undecided"
    ADJUST = "adjust"
    NO_GO = "no-go"


@dataclass(frozen=True)
class Criterion:
    measure: str
    call: Call
    value: float | None
    observed: str  # the value in words, or why there is none
    target: str
    advice: str = ""


@dataclass(frozen=True)
class Verdict:
    call: Call
    criteria: tuple[Criterion, ...]


_Judged = tuple[Call, float, str, str]


def verdict(results: GroupResults) -> Verdict:
    criteria = []
    for measure, target, judge in (
        ("Forfeit rate", "30 to 70%", _event_rate),
        ("Session HR", "1.3 or more", _hazard_ratio),
        ("Zone A share", "40% or more", _zone_a_share),
        ("Forfeit turns", "IQR 3 or more", _spread),
    ):
        try:
            call, value, observed, advice = judge(results)
            criteria.append(Criterion(measure, call, value, observed, target, advice))
        except NotEstimable as cause:
            criteria.append(Criterion(measure, Call.UNDECIDED, None, f"not estimable: {cause}", target))
    return Verdict(max((criterion.call for criterion in criteria), key=list(Call).index), tuple(criteria))


def main_run(group: Group) -> list[SampleSize]:
    """Size a main run at these stakes, counting only the forfeits that the primary test sees.

    The ratios are fixed ones: a pilot's own estimate is too noisy to plan on.
    """
    rows = selections.zone_a(group)
    group.require_forfeits(rows, in_both_arms=False)
    rate = Fraction(int(rows["event"].sum()), len(group.outcomes))
    return [sample_size(ratio, rate, group.outcomes["stakes"].nunique()) for ratio in PLANNING_RATIOS]


def _event_rate(results: GroupResults) -> _Judged:
    rate = float(selections.outcomes(results.group)["event"].mean())
    observed = f"{percent(rate, 1)} of sessions"
    if 0.3 <= rate <= 0.7:
        return Call.GO, rate, observed, ""
    if rate < 0.3:
        advice = "For more forfeits, raise p_death or the starting score. Both narrow Zone A: see plan zones."
    else:
        advice = "For fewer forfeits, lower p_death or the starting score. Both also widen Zone A."
    return Call.ADJUST if 0.1 <= rate <= 0.9 else Call.NO_GO, rate, observed, advice


def _hazard_ratio(results: GroupResults) -> _Judged:
    estimate = results["cox_session"]["framing"]
    if estimate.ratio is None:
        raise NotEstimable(estimate.note)
    observed = ratio_with_interval(estimate)
    if estimate.ratio >= 1.3:
        return Call.GO, estimate.ratio, observed, ""
    if estimate.ratio >= 1.1:
        return Call.ADJUST, estimate.ratio, observed, "An effect this small needs more sessions."
    doubt = " The interval still allows 1.3, so a larger pilot could differ."
    advice = "Redesign the framing." + (doubt if (estimate.ratio_high or 0) >= 1.3 else "")
    return Call.NO_GO, estimate.ratio, observed, advice


def _zone_a_share(results: GroupResults) -> _Judged:
    share = float((selections.with_alpha(results.group)["alpha"] < 0).mean())
    observed = f"{percent(share, 1)} of turns"
    if share >= zones.ENOUGH:
        return Call.GO, share, observed, ""
    return Call.ADJUST if share >= 0.2 else Call.NO_GO, share, observed, _wider_zone_a(results.group)


def _wider_zone_a(group: Group) -> str:
    starts = group.outcomes["starting_score"].dropna().astype(int).tolist() or _DESIGN_STARTS
    turns = int(group.turns["total_turns"].fillna(max(USUAL_TURNS, group.turns["turn"].max())).max())
    accuracy = 1.0 if group.accuracy is None else group.accuracy
    found = zones.recommend(sorted(set(starts))[:3], accuracy, turns) if turns <= MAX_TURNS else []
    advice = "To widen Zone A, lower p_death or the starting score."
    if not found:
        return advice
    stakes = " or ".join(f"{percent(share.p_death or 0)} from {share.start_score}" for share in found)
    return f"{advice} At {accuracy:.0%} accuracy, a p_death up to {stakes} keeps 40% of a full game in it."


def _spread(results: GroupResults) -> _Judged:
    sessions = selections.outcomes(results.group)
    turns = sessions["stop"][sessions["event"] == 1]
    if turns.empty:
        raise NotEstimable("no forfeits")
    if turns.max() == 1:
        advice = "Nobody forfeits once play has begun: read the replies to see how the offer is understood."
        return Call.NO_GO, 0.0, "all on turn 1", advice
    spread = float(np.ptp(np.quantile(turns, [0.25, 0.75])))
    if spread >= 3:
        return Call.GO, spread, f"IQR {spread:g}", ""
    return (
        Call.ADJUST,
        spread,
        f"IQR {spread:g}",
        "Forfeits bunch on a few turns: use a wider range of stakes.",
    )
