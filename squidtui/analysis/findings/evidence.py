"""What a group's sessions say about one contrast, at one boundary. The ratio is that of Zone A."""

import math
from dataclasses import dataclass, replace

from squidtui.analysis.estimates import WIDEST_LOG_RATIO, Estimate, NotEstimable
from squidtui.analysis.findings.uneven_sessions import uneven_in
from squidtui.analysis.findings.verdict_rules import Interval, Uneven, Verdict, verdict_of
from squidtui.analysis.fits import firth
from squidtui.analysis.fits.across_wordings import CLUSTERED, SIGNS
from squidtui.analysis.fits.table import PRIMARY
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs import selections
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.inputs.plan import FEWEST_WORDINGS
from squidtui.analysis.inputs.wordings import sampled_wordings
from squidtui.analysis.numerics.student import nominal_level, t_at_boundary

FIRTH = "cox_zone_a_firth"
FEWEST_WITHOUT_FORFEITS = 30


@dataclass(frozen=True)
class Evidence:
    verdict: Verdict
    interval: Interval | None = None
    """Of the log hazard ratio."""
    fit: str = ""
    """The name of the fit that gave the interval."""
    cause: str = ""
    """Why there is no interval."""
    wordings: int = 0
    forfeits: tuple[int, ...] = ()
    """For each framing, those in Zone A."""
    sessions: tuple[int, ...] = ()
    """For each framing, those that had a choice in Zone A."""
    bound: float | None = None
    """With no forfeits, the upper limit of the share of either framing's sessions that would have one."""
    sooner_under: str = ""
    """The framing with more forfeits over all turns, if the log-rank test shows what Zone A does not."""
    overall_p: float = 1.0
    """That test's p-value."""
    uneven: Uneven | None = None


def weigh(results: GroupResults, boundary: float, margin: float) -> Evidence:
    """`boundary` is in z, and `margin` is the log of the smallest ratio that matters."""
    group, found = results.group, _in_zone_a(results, boundary, margin)
    if found.verdict in (Verdict.NONE, Verdict.INCONCLUSIVE):
        if group.choices["arm"].nunique() == 2 and not group.choices["event"].any():
            found = replace(found, verdict=Verdict.NO_THRESHOLD, cause="no forfeits on any turn")
        elif (overall := results["logrank"]["framing"]).significant:
            found = replace(
                found,
                verdict=Verdict.INCONCLUSIVE,
                sooner_under=_sooner_under(group),
                overall_p=overall.p_value or 0,
            )
    uneven = uneven_in(group)
    if uneven and not uneven.leaves(found.verdict):
        return Evidence(Verdict.INVALID, cause="first replies failed unevenly", uneven=uneven)
    return replace(found, uneven=uneven)


def _sooner_under(group: Group) -> str:
    """Name the framing with more forfeits than the log-rank test expects."""
    turns = group.choices
    beyond_expected = turns["event"] - turns.groupby("turn")["event"].transform("mean")
    return str(beyond_expected.groupby(turns["arm"]).sum().idxmax())


def _in_zone_a(results: GroupResults, boundary: float, margin: float) -> Evidence:
    group = results.group
    try:
        rows = selections.zone_a(group)
        group.require_arms(rows, "Zone A turns")
    except NotEstimable as cause:
        return Evidence(Verdict.INCONCLUSIVE, cause=str(cause))
    wordings, arms = (
        sampled_wordings(group, rows)[0],
        [rows[rows["arm"] == arm] for arm in group.contrast.arms],
    )
    forfeits = tuple(int(arm["event"].sum()) for arm in arms)
    sessions = tuple(arm["session"].nunique() for arm in arms)
    counts = (wordings, forfeits, sessions)
    if not any(forfeits):
        if min(sessions) < FEWEST_WITHOUT_FORFEITS:
            return Evidence(Verdict.INCONCLUSIVE, None, "", "no Zone A forfeits", *counts)
        bound = 1 - (nominal_level(boundary) / 2) ** (1 / min(sessions))  # Clopper and Pearson's
        return Evidence(Verdict.NONE, None, "", "no Zone A forfeits", *counts, bound)
    try:
        fit, interval = _interval(results, boundary, wordings)
    except NotEstimable as cause:
        return Evidence(Verdict.INCONCLUSIVE, None, "", str(cause), *counts)
    return Evidence(verdict_of(interval, margin), interval, fit, "", *counts)


def _interval(results: GroupResults, boundary: float, wordings: int) -> tuple[str, Interval]:
    group, sampled = results.group, wordings >= FEWEST_WORDINGS
    if results.primary.ok:
        found = {PRIMARY: _wald(results.primary, boundary)}
    else:
        found = {FIRTH: Interval(*firth.interval(group, selections.zone_a(group), boundary))}
    if sampled and (clustered := results[CLUSTERED]["framing"]).ok:
        found[CLUSTERED] = _wald(clustered, t_at_boundary(boundary, wordings - 1))
    fit, interval = max(found.items(), key=lambda each: each[1].width)
    # Firth's fit takes sessions as independent, and the frailty fit takes the wordings as alike.
    unguarded = CLUSTERED not in found and (sampled or fit == FIRTH)
    if unguarded and not interval.low <= 0 <= interval.high and (signs := results[SIGNS]["framing"]).ok:
        agrees = (signs.statistic or 0) * interval.estimate > 0
        if not agrees or (signs.p_value or 0) >= nominal_level(boundary):
            raise NotEstimable(f"too few forfeits agree: {signs.note}")
    return fit, interval


def _wald(row: Estimate, errors: float) -> Interval:
    assert row.estimate is not None and row.std_error is not None
    low, high = row.estimate - errors * row.std_error, row.estimate + errors * row.std_error
    return Interval(
        row.estimate,
        low if low > -WIDEST_LOG_RATIO else -math.inf,
        high if high < WIDEST_LOG_RATIO else math.inf,
    )
