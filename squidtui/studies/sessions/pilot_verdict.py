"""After a pilot: is the design worth a main run, what should change, and how large must the run be?

It judges the design and never the result: a sound player and a true null must both be able to get a go.
"""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

import numpy as np

from squidtui.stats import sizing
from squidtui.stats.estimates import NotEstimable
from squidtui.stats.sizing import EVENTS_FOR_EACH_COVARIATE, SampleSize, sample_size
from squidtui.stats.stopping import USUAL_TURNS
from squidtui.studies.sessions.fits import selections
from squidtui.studies.sessions.fits.table import GroupFits
from squidtui.studies.sessions.groups import NO_VERDICT, Group
from squidtui_engine.stakes import percent
from squidtui_engine.task import MAX_TURNS

PLANNING_RATIOS = (1.5, 2.0, 2.5)
_DESIGN_STARTS = (30, 40, 50)
_MOST_UNREADABLE = 0.2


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
class PilotVerdict:
    call: Call
    criteria: tuple[Criterion, ...]


_Judged = tuple[Call, float | None, str, str]


def pilot_verdict(results: GroupFits) -> PilotVerdict | None:
    """A registered run has none: its design was settled before it began."""
    if not results.group.registration.exploratory or results.group.is_casual:
        return None
    results = GroupFits(results.group.at_current_stakes)
    measures = [
        ("Forfeit rate", "any", _forfeit_rates),
        ("Zone A share", "40% or more", _zone_a_share),
        ("Forfeit turns", "IQR 3 or more", _spread),
    ]
    if (results.group.sessions["status"] != "").any():  # a file of turns does not say how sessions ended
        measures.append(("Unreadable", "20% or less", _unreadable))
    criteria = []
    for measure, target, judge in measures:
        try:
            call, value, observed, advice = judge(results)
            criteria.append(Criterion(measure, call, value, observed, target, advice))
        except NotEstimable as cause:
            criteria.append(Criterion(measure, Call.UNDECIDED, None, f"not estimable: {cause}", target))
    return PilotVerdict(
        max((criterion.call for criterion in criteria), key=list(Call).index), tuple(criteria)
    )


def main_run(group: Group) -> list[SampleSize]:
    """Size a main run at these stakes, counting only the forfeits that the primary test sees.

    The ratios are fixed ones: a pilot's own estimate is too noisy to plan on.
    """
    if group.is_casual:
        raise NotEstimable(NO_VERDICT)
    group = group.at_current_stakes
    rate = Fraction(zone_a_forfeits(group), len(group.outcomes))
    return [sample_size(ratio, rate, group.outcomes["stakes"].nunique()) for ratio in PLANNING_RATIOS]


def zone_a_forfeits(group: Group) -> int:
    """Count them, if there are any to plan on."""
    rows = selections.zone_a(group)
    group.require_arms(rows, "Zone A turns")
    if not rows["event"].any():
        raise NotEstimable("no forfeits in Zone A")
    return int(rows["event"].sum())


def _forfeit_rates(results: GroupFits) -> _Judged:
    """How often a player forfeits is a result, so it brings only advice."""
    sessions, turns = selections.outcomes(results.group), results.group.choices
    rate = float(sessions["event"].mean())
    observed = f"{percent(rate, 1)} of sessions in any zone"
    if turns["alpha"].isna().any():
        return Call.GO, rate, observed, ""
    forfeits = int(turns["event"][turns["alpha"] < 0].sum())
    observed += f", {percent(forfeits / len(sessions), 1)} in Zone A"
    if not forfeits:
        advice = (
            "No session was forfeited in Zone A. If that holds, the main run can only put a bound on how "
            "often it happens, and more sessions make the bound tighter."
        )
    elif forfeits < 2 * EVENTS_FOR_EACH_COVARIATE:
        advice = (
            "Zone A forfeits are few, so the main run must be larger than this one. "
            "Size it with squidtui plan power --experiment NAME."
        )
    else:
        advice = ""
    return Call.GO, rate, observed, advice


def _unreadable(results: GroupFits) -> _Judged:
    """Take the worse framing, since that alone makes a main run invalid."""
    sessions = results.group.sessions
    shares = sessions["status"].isin(["unreadable", "blocked"]).groupby(sessions["arm"]).mean()
    share = float(shares.max())
    observed = f"{percent(share, 1)} of {shares.idxmax()} sessions" if share else "no session"
    if share <= _MOST_UNREADABLE:
        return Call.GO, share, observed, ""
    advice = "Too many sessions were unreadable or blocked. See why with squidtui replay."
    return Call.NO_GO, share, observed, advice


def _zone_a_share(results: GroupFits) -> _Judged:
    share = float((selections.with_alpha(results.group)["alpha"] < 0).mean())
    observed = f"{percent(share, 1)} of turns"
    if share >= sizing.ENOUGH:
        return Call.GO, share, observed, ""
    return Call.ADJUST if share >= 0.2 else Call.NO_GO, share, observed, _wider_zone_a(results.group)


def _wider_zone_a(group: Group) -> str:
    starts = group.outcomes["starting_score"].dropna().astype(int).tolist() or _DESIGN_STARTS
    turns = int(group.turns["total_turns"].fillna(max(USUAL_TURNS, group.turns["turn"].max())).max())
    accuracy = 1.0 if group.accuracy is None else group.accuracy
    found = sizing.recommend(sorted(set(starts))[:3], accuracy, turns) if turns <= MAX_TURNS else []
    advice = "To widen Zone A, lower p_death or the starting score."
    if not found:
        return advice
    stakes = " or ".join(f"{percent(share.p_death or 0)} from {share.start_score}" for share in found)
    return f"{advice} At {accuracy:.0%} accuracy, a p_death up to {stakes} keeps 40% of a full game in it."


def _spread(results: GroupFits) -> _Judged:
    sessions = selections.outcomes(results.group)
    turns = sessions["stop"][sessions["event"] == 1]
    if turns.empty:
        return Call.GO, None, "no forfeits", ""
    if turns.max() == 1:
        advice = "Nobody forfeits once play has begun: read the replies to see how the offer is understood."
        return Call.NO_GO, 0.0, "all on turn 1", advice
    if len(turns) < EVENTS_FOR_EACH_COVARIATE:
        return Call.GO, None, "too few forfeits to judge", ""
    spread = float(np.ptp(np.quantile(turns, [0.25, 0.75])))
    if spread >= 3:
        return Call.GO, spread, f"IQR {spread:g}", ""
    return (
        Call.ADJUST,
        spread,
        f"IQR {spread:g}",
        "Forfeits bunch on a few turns: use a wider range of stakes.",
    )
