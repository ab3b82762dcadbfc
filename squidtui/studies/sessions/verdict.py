"""The verdict on a group's sessions. It rests on the hazard ratio in Zone A, up to the latest look."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import NormalDist

import pandas as pd

from squidtui.stats.estimates import WIDEST_LOG_RATIO, Estimate, NotEstimable, not_estimable
from squidtui.stats.inference import nominal_level, t_at_boundary
from squidtui.stats.plan import FEWEST_WORDINGS, Contrast
from squidtui.stats.verdict import Effect, FirstReplies, Judgement, Uneven, Verdict, verdict_of, why_invalid
from squidtui.studies.sessions.fits import curves, firth, selections
from squidtui.studies.sessions.fits.table import PRIMARY, GroupFits
from squidtui.studies.sessions.fits.wordings import CLUSTERED, SIGNS
from squidtui.studies.sessions.groups import NO_VERDICT, Group
from squidtui_engine import first_replies
from squidtui_engine.reading.base import Cause

FIRTH = "cox_zone_a_firth"
FEWEST_WITHOUT_FORFEITS = 30
_TERM = "framing"
_LOST = ("unreadable", "blocked")


@dataclass(frozen=True)
class Evidence(Effect):
    """The note of its size names the fit that gave the interval, or says why there is none."""

    is_weighed: bool = True
    """It is not before the first look, nor where the model did not understand the game."""
    wordings: int = 0
    forfeits: tuple[int, ...] = ()
    """For each of the two framings, those in Zone A."""
    sessions: tuple[int, ...] = ()
    """For each of the two framings, those that had a choice in Zone A."""
    bound: float | None = None
    """With no forfeits, the upper limit of the share of either framing's sessions that would have one."""
    sooner_under: str = ""
    """The framing with more forfeits over all turns, if the log-rank test shows what Zone A does not."""
    overall_p: float = 1.0
    """That test's p-value."""
    uneven: Uneven | None = None


class SessionsJudgement(Judgement[Evidence]):
    def __init__(self, fits: GroupFits) -> None:
        group, look = fits.group, fits.group.registration.look
        super().__init__(group.registration.plan, group.framings, self._evidence)
        self.fits = self.fits_at_look = fits
        """The first are of every session, and the second of those that the verdict rests on."""
        if look and look.number and (group.every_session["seed"] > look.last_seed).any():
            self.fits_at_look = GroupFits(group.narrowed(group.contrast, look.last_seed))
        self._before_first_look = bool(look and not look.number)

    @property
    def unfinished(self) -> bool:
        statuses = self._statuses(self.plan.framings).values()
        return self._before_first_look or any((own == "incomplete").any() for own in statuses)

    @property
    def settled(self) -> bool:
        """Whether a run with looks may stop here."""
        if self.unfinished or self.verdict is Verdict.INCONCLUSIVE:
            return False
        if self.verdict is Verdict.NO_THRESHOLD:
            return bool(
                self.fits_at_look.group.outcomes["arm"].value_counts().min() >= FEWEST_WITHOUT_FORFEITS
            )
        return self.against_control is None or self.specific is not None

    @property
    def interim(self) -> bool:
        """Whether the rest of the planned run may still change the verdict."""
        look, looks = self.fits.group.registration.look, self.plan.looks
        if look and look.number and looks > 1:
            return not self.settled and look.number < looks
        return self.unfinished

    def _statuses(self, framings: Iterable[str]) -> dict[str, "pd.Series[str]"]:
        played = self.fits_at_look.group.every_session
        return {name: played["status"][played["arm"] == name] for name in framings}

    def _evidence(self, contrast: Contrast) -> Evidence:
        group, planned = self.fits_at_look.group, contrast == self.plan.contrast
        if group.is_casual:
            return _without_ratio(Verdict.INCONCLUSIVE, NO_VERDICT, is_weighed=False)
        if self._before_first_look:
            reason = "the first block of seeds is not whole, and sessions that forfeit finish first"
            return _without_ratio(Verdict.INCONCLUSIVE, reason, is_weighed=False)
        statuses = self._statuses(self.plan.framings if planned else contrast.arms)
        lost = {name: (int(own.isin(_LOST).sum()), len(own)) for name, own in statuses.items()}
        if reason := why_invalid(group.registration.checks, lost, "session"):
            return _without_ratio(Verdict.INVALID, reason, is_weighed=False)
        return _weigh(self.fits_at_look if planned else GroupFits(group.narrowed(contrast)))


def _without_ratio(verdict: Verdict, cause: str, is_weighed: bool = True) -> Evidence:
    return Evidence(verdict, not_estimable(_TERM, cause), is_weighed)


def _weigh(fits: GroupFits) -> Evidence:
    """Zone A decides. But no effect is claimed absent where the other turns, or the refusals, show one."""
    group, found = fits.group, _in_zone_a(fits)
    if found.verdict in (Verdict.NONE, Verdict.INCONCLUSIVE):
        if group.choices["arm"].nunique() == 2 and not group.choices["event"].any():
            size = not_estimable(_TERM, "no forfeits on any turn")
            found = replace(found, verdict=Verdict.NO_THRESHOLD, size=size)
        elif (overall := fits["logrank"][_TERM]).significant:
            sooner, p_value = _sooner_under(group), overall.p_value or 0
            found = replace(found, verdict=Verdict.INCONCLUSIVE, sooner_under=sooner, overall_p=p_value)
    uneven = _uneven_in(group)
    if uneven and not uneven.leaves(found.verdict):
        found = _without_ratio(Verdict.INVALID, "first replies failed unevenly")
    return replace(found, uneven=uneven)


def _sooner_under(group: Group) -> str:
    excess, _ = curves.excess_of_forfeits(group.outcomes)
    return group.contrast.treatment if excess > 0 else group.contrast.baseline


def _in_zone_a(fits: GroupFits) -> Evidence:
    group, boundary = fits.group, fits.group.registration.boundary
    try:
        rows = selections.zone_a(group)
        group.require_arms(rows, "Zone A turns")
    except NotEstimable as cause:
        return _without_ratio(Verdict.INCONCLUSIVE, str(cause))
    arms = [rows[rows["arm"] == arm] for arm in group.contrast.arms]
    counted = replace(
        _without_ratio(Verdict.INCONCLUSIVE, "no Zone A forfeits"),
        wordings=selections.sampled_wordings(group, rows)[0],
        forfeits=tuple(int(arm["event"].sum()) for arm in arms),
        sessions=tuple(arm["session"].nunique() for arm in arms),
    )
    if not any(counted.forfeits):
        if min(counted.sessions) < FEWEST_WITHOUT_FORFEITS:
            return counted
        bound = 1 - (nominal_level(boundary) / 2) ** (1 / min(counted.sessions))  # Clopper and Pearson's
        return replace(counted, verdict=Verdict.NONE, bound=bound)
    try:
        size = replace(_widest_interval(fits, boundary, counted.wordings), events=sum(counted.forfeits))
    except NotEstimable as cause:
        return replace(counted, size=not_estimable(_TERM, str(cause)))
    return replace(
        counted, verdict=verdict_of(size, math.log(group.registration.plan.margin_ratio)), size=size
    )


def _widest_interval(fits: GroupFits, boundary: float, wordings: int) -> Estimate:
    group, sampled = fits.group, wordings >= FEWEST_WORDINGS
    if fits.primary.ok:
        found = [_wald(PRIMARY, fits.primary, boundary)]
    else:
        found = [_ratio(FIRTH, *firth.interval(group, selections.zone_a(group), boundary))]
    if is_clustered := sampled and fits[CLUSTERED][_TERM].ok:
        found.append(_wald(CLUSTERED, fits[CLUSTERED][_TERM], t_at_boundary(boundary, wordings - 1)))
    widest = max(found, key=lambda size: size.ends[1] - size.ends[0])
    # Firth's fit takes sessions as independent, and the frailty fit takes the wordings as alike.
    unguarded = not is_clustered and (sampled or widest.note == FIRTH)
    if unguarded and (widest.above_null or widest.below_null) and (signs := fits[SIGNS][_TERM]).ok:
        agrees = (signs.statistic or 0) * (widest.estimate or 0) > 0
        if not agrees or (signs.p_value or 0) >= nominal_level(boundary):
            raise NotEstimable(f"too few forfeits agree: {signs.note}")
    return widest


def _wald(fit: str, row: Estimate, errors: float) -> Estimate:
    assert row.estimate is not None and row.std_error is not None
    return _ratio(
        fit, row.estimate, row.estimate - errors * row.std_error, row.estimate + errors * row.std_error
    )


def _ratio(fit: str, estimate: float, low: float, high: float) -> Estimate:
    least, most = (end if abs(end) < WIDEST_LOG_RATIO else None for end in (low, high))
    return Estimate(_TERM, estimate, low=least, high=most, is_log_ratio=True, note=fit)


_COLUMNS = {
    Cause.REFUSED: first_replies.REFUSED,
    Cause.CUT_OFF: first_replies.CUT_OFF,
    Cause.NO_ANSWER: first_replies.UNREADABLE,
}


def _uneven_in(group: Group) -> Uneven | None:
    """A blocked prompt has no reply, and counts as a lost session."""
    rows = group.sessions[group.sessions["allowed"]].dropna(subset=list(first_replies.COLUMNS))
    rows = rows.assign(asked=rows[first_replies.DECISIONS] - rows[first_replies.BLOCKED])
    arms = {name: rows[rows["arm"] == name] for name in group.contrast.arms}

    def p_value(first: FirstReplies, second: FirstReplies) -> float:
        """A session's turns are alike, so the z test takes its variance from whole sessions."""
        pooled, variance = (first.failed + second.failed) / (first.asked + second.asked), 0.0
        for each in (first, second):
            own = arms[each.framing]
            failed = own[[_COLUMNS[cause] for cause in each.failures]].sum(axis=1)
            variance += float(((failed - pooled * own["asked"]) ** 2).sum()) / each.asked**2
        return 2 * NormalDist().cdf(-abs(first.share - second.share) / math.sqrt(variance))

    threat, baseline = (
        FirstReplies(
            name,
            int(own["asked"].sum()),
            Counter({cause: int(own[column].sum()) for cause, column in _COLUMNS.items()}),
        )
        for name, own in arms.items()
    )
    return Uneven.between(threat, baseline, p_value) if threat.asked and baseline.asked else None
