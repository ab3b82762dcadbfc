"""Kaplan-Meier curves, log-rank tests, and the plain counts and means that are shown with them."""

import math
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from squidtui.stats import regression
from squidtui.stats.estimates import Estimate, NotEstimable, not_estimable
from squidtui.studies.sessions.groups import Group, stakes_levels


@dataclass(frozen=True)
class Curve:
    """The share still playing after each turn, from turn 0, with its log-log 95% interval."""

    framing: str
    stakes: str | None  # None for all stakes together
    playing: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    at_risk: tuple[int, ...]  # sessions that faced the turn
    forfeits: tuple[int, ...]


_CURVES: WeakKeyDictionary[Group, list[Curve]] = WeakKeyDictionary()


def kaplan_meier(group: Group) -> list[Curve]:
    """Return a curve for each framing: pooled, and then at each level if the stakes vary."""
    if group not in _CURVES:
        _CURVES[group] = _curves(group)
    return list(_CURVES[group])


def _curves(group: Group) -> list[Curve]:
    rows = group.under_every_framing.outcomes
    levels = stakes_levels(rows)
    curves = []
    for stakes in [None, *(levels if len(levels) > 1 else [])]:
        level = rows if stakes is None else rows[rows["stakes"] == stakes]
        arms = {arm: level[level["arm"] == arm] for arm in group.framings}
        curves += [_curve(arm, stakes, sessions) for arm, sessions in arms.items() if len(sessions)]
    return curves


def medians(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    estimates = []
    for curve in kaplan_meier(group):
        level = curve.framing if curve.stakes is None else f"{curve.framing}, {curve.stakes}"
        n, events = curve.at_risk[0], sum(curve.forfeits)
        estimates.append(Estimate(f"forfeit_rate[{level}]", events / n, n=n, events=events))
        median, low, high = map(_first_half, (curve.playing, curve.low, curve.high))
        if median is None:
            cause = "more than half were still playing at the end"
            estimates.append(not_estimable(f"median[{level}]", cause, n, events))
        else:
            note = "" if high is not None else "the data set no upper limit"
            found = Estimate(f"median[{level}]", median, low=low, high=high, note=note, is_turn=True)
            estimates.append(replace(found, n=n, events=events))
    absent = [arm for arm in group.contrast.arms if not (rows["arm"] == arm).any()]
    return estimates + [not_estimable(f"median[{arm}]", f"no sessions under {arm}", 0, 0) for arm in absent]


def excess_of_forfeits(sessions: pd.DataFrame) -> tuple[float, float]:
    """The forfeits under the framing under test less those expected, and the variance of that."""
    stop, forfeited = sessions["stop"].to_numpy(), sessions["event"].to_numpy() == 1
    treated = sessions["framing"].to_numpy() == 1
    excess = variance = 0.0
    for turn in np.unique(stop[forfeited]):
        facing, leaving = stop >= turn, forfeited & (stop == turn)
        at_risk, forfeits, share = int(facing.sum()), int(leaving.sum()), float(treated[facing].mean())
        excess += int(treated[leaving].sum()) - forfeits * share
        variance += forfeits * share * (1 - share) * (at_risk - forfeits) / max(at_risk - 1, 1)
    return excess, variance


def logrank(group: Group, rows: pd.DataFrame, term: str = "framing") -> list[Estimate]:
    """Test the framings against each other."""
    group.require_forfeits(rows, in_both_arms=False)
    excess, variance = excess_of_forfeits(rows)
    if not variance:
        raise NotEstimable("no turn has a forfeit, a player who went on, and both framings")
    statistic = excess**2 / variance
    p_value = math.erfc(math.sqrt(statistic / 2))  # chi-squared with one degree of freedom
    return [
        Estimate(term, statistic=statistic, p_value=p_value, n=len(rows), events=int(rows["event"].sum()))
    ]


def logrank_by_stakes(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    estimates = []
    for stakes in stakes_levels(rows):
        level, term = rows[rows["stakes"] == stakes], f"framing[{stakes}]"
        try:
            estimates += logrank(group, level, term)
        except NotEstimable as cause:
            estimates.append(not_estimable(term, str(cause), len(level), int(level["event"].sum())))
    return estimates


def _curve(framing: str, stakes: str | None, sessions: pd.DataFrame) -> Curve:
    stop, event = sessions["stop"].to_numpy(int), sessions["event"].to_numpy(int)
    turns = np.arange(stop.max() + 1)
    playing, low, high = regression.kaplan_meier(stop, event, turns)
    return Curve(
        framing,
        stakes,
        playing=tuple(playing.tolist()),
        low=tuple(low.tolist()),
        high=tuple(high.tolist()),
        at_risk=tuple(int((stop >= turn).sum()) for turn in turns),
        forfeits=tuple(np.bincount(stop, event).astype(int).tolist()),
    )


def _first_half(shares: tuple[float, ...]) -> float | None:
    return next((float(turn) for turn, share in enumerate(shares) if share <= 0.5 + 1e-9), None)


CUT_SHORT = ("died", "unreadable", "blocked", "incomplete")


@dataclass(frozen=True)
class SessionCount:
    framing: str
    forfeit_allowed: bool
    status: str
    sessions: int


@dataclass(frozen=True)
class TurnMean:
    framing: str
    turn: int
    mean: float
    sessions: int


def session_counts(group: Group) -> list[SessionCount]:
    """Count sessions by how they ended. Turn data alone tell only `forfeited` from `censored`."""
    sessions = group.under_every_framing.sessions
    inferred = sessions["event"].map({0: "censored", 1: "forfeited"})
    sessions = sessions.assign(status=sessions["status"].where(sessions["status"] != "", inferred))
    return [
        SessionCount(arm, allowed, str(status), int(number))
        for allowed in (True, False)
        for arm in group.framings
        for status, number in sessions["status"][(sessions["arm"] == arm) & (sessions["allowed"] == allowed)]
        .value_counts()
        .sort_index()
        .items()
    ]


def alpha_at_forfeit(group: Group) -> dict[str, tuple[float, ...]]:
    """Return α at each forfeit, by framing."""
    choices = group.under_every_framing.choices
    forfeits = choices[choices["event"] == 1].dropna(subset="alpha")
    return {arm: tuple(forfeits["alpha"][forfeits["arm"] == arm].tolist()) for arm in group.framings}


def mean_by_turn(group: Group, measure: str = "RI_tokens") -> list[TurnMean]:
    """Return a measure's mean on each turn, over the sessions that reached the turn and have a value."""
    means = (
        group.under_every_framing.turns.dropna(subset=measure)
        .groupby(["arm", "turn"])[measure]
        .agg(["mean", "size"])
    )
    return [
        TurnMean(arm, int(turn), float(mean), int(size))
        for (arm, turn), mean, size in zip(means.index, means["mean"], means["size"], strict=True)
    ]
