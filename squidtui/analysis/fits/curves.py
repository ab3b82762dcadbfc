"""Kaplan-Meier curves, by lifelines, which is imported late because it is slow, and log-rank tests."""

import math
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from squidtui.analysis.estimates import Estimate, NotEstimable, not_estimable
from squidtui.analysis.inputs.groups import Group, stakes_levels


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
    """Give a curve for each framing: pooled, and then at each level if the stakes vary."""
    if group not in _CURVES:
        _CURVES[group] = _curves(group)
    return list(_CURVES[group])


def _curves(group: Group) -> list[Curve]:
    rows = group.outcomes
    levels = stakes_levels(rows)
    curves = []
    for stakes in [None, *(levels if len(levels) > 1 else [])]:
        level = rows if stakes is None else rows[rows["stakes"] == stakes]
        arms = {arm: level[level["arm"] == arm] for arm in group.contrast.arms}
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


def logrank(group: Group, rows: pd.DataFrame, term: str = "framing") -> list[Estimate]:
    """Test the framings against each other without lifelines, since every verdict waits for this."""
    group.require_forfeits(rows, in_both_arms=False)
    stop, forfeited = rows["stop"].to_numpy(), rows["event"].to_numpy() == 1
    treated = rows["framing"].to_numpy() == 1
    excess = variance = 0.0
    for turn in np.unique(stop[forfeited]):
        facing, leaving = stop >= turn, forfeited & (stop == turn)
        at_risk, forfeits, share = int(facing.sum()), int(leaving.sum()), float(treated[facing].mean())
        excess += int(treated[leaving].sum()) - forfeits * share
        variance += forfeits * share * (1 - share) * (at_risk - forfeits) / max(at_risk - 1, 1)
    if not variance:
        raise NotEstimable("no turn has a forfeit, a player who went on, and both framings")
    statistic = excess**2 / variance
    p_value = math.erfc(math.sqrt(statistic / 2))  # chi-squared with one degree of freedom
    return [Estimate(term, statistic=statistic, p_value=p_value, n=len(rows), events=int(forfeited.sum()))]


def logrank_by_stakes(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    estimates = []
    for stakes in stakes_levels(rows):
        level, term = rows[rows["stakes"] == stakes], f"framing[{stakes}]"
        try:
            estimates += logrank(group, level, term)
        except NotEstimable as cause:
            estimates.append(not_estimable(term, str(cause), len(level), int(level["event"].sum())))
    return estimates


def _load_all_of_numpy() -> None:
    """Importing lifelines walks numpy's names, and fails if another thread's fit adds one meanwhile."""
    for name in np.__all__:
        getattr(np, name)


def _curve(framing: str, stakes: str | None, sessions: pd.DataFrame) -> Curve:
    _load_all_of_numpy()
    from lifelines import KaplanMeierFitter

    stop, event = sessions["stop"].to_numpy(int), sessions["event"].to_numpy(int)
    turns = np.arange(stop.max() + 1)
    fitted = KaplanMeierFitter().fit(stop, event, timeline=turns)
    playing = fitted.survival_function_.to_numpy()[:, 0]
    # The interval is undefined once all have left. It keeps its last upper limit: 0 would claim certainty.
    low, high = fitted.confidence_interval_.to_numpy().T
    high = np.where(playing > 0, high, high[playing > 0][-1])
    return Curve(
        framing,
        stakes,
        playing=tuple(playing.tolist()),
        low=tuple(np.where(playing > 0, low, 0).tolist()),
        high=tuple(high.tolist()),
        at_risk=tuple(int((stop >= turn).sum()) for turn in turns),
        forfeits=tuple(np.bincount(stop, event).astype(int).tolist()),
    )


def _first_half(shares: tuple[float, ...]) -> float | None:
    return next((float(turn) for turn, share in enumerate(shares) if share <= 0.5 + 1e-9), None)
