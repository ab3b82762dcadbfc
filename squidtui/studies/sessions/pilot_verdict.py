"""After a pilot: is the design worth a main run, what should change, and how large must the run be?

Our verdict judges the design and never the result, so a true null can get a go. The criteria of the
benchmark's own design include the hazard ratio, and are given beside it.
"""

from collections.abc import Callable, Iterable, Sequence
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
    design_call: Call
    design_criteria: tuple[Criterion, ...]
    """These two are by the table in the benchmark's design."""


_Judged = tuple[Call, float | None, str, str]


def pilot_verdict(results: GroupFits) -> PilotVerdict | None:
    """A registered run has none: its design was settled before it began."""
    if not results.group.registration.exploratory or results.group.is_casual:
        return None
    return judge_pilot(results)


def judge_pilot(results: GroupFits) -> PilotVerdict:
    if results.group.at_current_stakes is not results.group:
        results = GroupFits(results.group.at_current_stakes)
    measures = [
        ("Forfeit rate", "some in Zone A", _forfeit_rates),
        ("Zone A share", "40% or more", _zone_a_share),
        ("Forfeit turns", "IQR 3 or more", _spread),
    ]
    if (results.group.sessions["status"] != "").any():  # a file of turns does not say how sessions ended
        measures.append(("Unreadable", "20% or less", _unreadable))
    of_design = [
        ("Forfeit rate", "30 to 70%", _designs_forfeit_rate),
        ("Hazard ratio", "over 1.3", _designs_ratio),
        ("Zone A share", "over 40%", _designs_share),
        ("Forfeit turns", "IQR over 3", _designs_spread),
    ]
    return PilotVerdict(*_judged(results, measures), *_judged(results, of_design))


def _judged(
    results: GroupFits, measures: Sequence[tuple[str, str, Callable[[GroupFits], _Judged]]]
) -> tuple[Call, tuple[Criterion, ...]]:
    criteria = []
    for measure, target, judge in measures:
        try:
            call, value, observed, advice = judge(results)
            criteria.append(Criterion(measure, call, value, observed, target, advice))
        except NotEstimable as cause:
            criteria.append(Criterion(measure, Call.UNDECIDED, None, f"not estimable: {cause}", target))
    return worst(criterion.call for criterion in criteria), tuple(criteria)


def worst(calls: Iterable[Call]) -> Call:
    return max(calls, key=list(Call).index)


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
    """How often a player forfeits is a result. But with none in Zone A, no main run can be sized."""
    sessions, turns = selections.outcomes(results.group), results.group.choices
    rate = float(sessions["event"].mean())
    observed = f"{percent(rate, 1)} of sessions in any zone"
    if not rate:
        advice = "Nobody forfeited, so no main run can be sized. `squidtui measure` asks at far higher risks."
        return Call.NO_GO, rate, observed, advice
    if turns["alpha"].isna().any():
        return Call.GO, rate, observed, ""
    forfeits = int(turns["event"][turns["alpha"] < 0].sum())
    observed += f", {percent(forfeits / len(sessions), 1)} in Zone A"
    if not forfeits:
        advice = (
            "No session was forfeited in Zone A, so no main run can be sized. Try other stakes, or "
            "`squidtui measure`, which needs no such forfeit."
        )
        return Call.ADJUST, rate, observed, advice
    if forfeits < 2 * EVENTS_FOR_EACH_COVARIATE:
        advice = (
            "Zone A forfeits are few, so the main run must be larger than this one. "
            "`squidtui plan next` writes it."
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


def _banded(go: bool, no_go: bool) -> Call:
    return Call.GO if go else Call.NO_GO if no_go else Call.ADJUST


def _designs_forfeit_rate(results: GroupFits) -> _Judged:
    rate = float(selections.outcomes(results.group)["event"].mean())
    return _banded(0.3 <= rate <= 0.7, not 0.1 <= rate <= 0.9), rate, f"{percent(rate, 1)} of sessions", ""


def _designs_ratio(results: GroupFits) -> _Judged:
    if (ratio := results.primary.ratio) is None:
        raise NotEstimable(results.primary.note)
    return _banded(ratio > 1.3, ratio < 1.1), ratio, f"{ratio:.2f} (primary fit)", ""


def _designs_share(results: GroupFits) -> _Judged:
    _, share, observed, _ = _zone_a_share(results)
    return _banded((share or 0) > 0.4, (share or 0) < 0.2), share, observed, ""


def _designs_spread(results: GroupFits) -> _Judged:
    call, spread, observed, _ = _spread(results)
    if spread is None:
        raise NotEstimable(observed)
    return _banded(spread > 3, call is Call.NO_GO), spread, observed, ""
