"""The Cox fits, each reporting by term what the data can support."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from squidtui.stats import regression
from squidtui.stats.covariates import independent, risk_sets
from squidtui.stats.estimates import Estimate, NotEstimable, log_ratio, not_estimable, unbounded
from squidtui.stats.regression import Dependence
from squidtui.studies.sessions.groups import Group

TERMS = ("framing", "score")
TRENDING = ("framing", "framing:turn", "score")
SCORE_SEPARATES = "every forfeit came at the same extreme of the scores, so the effect has no finite bound"
PERIOD = 5
FEWEST_CLUSTERS = 3


def informative(rows: pd.DataFrame, terms: Sequence[str]) -> list[str]:
    """Keep the terms that differ between players who faced the same choice."""
    return _informative_in(risk_sets(rows), terms)


def _informative_in(sets: pd.DataFrame, terms: Sequence[str]) -> list[str]:
    # Efron's rule would make a hazard ratio of 1, with an interval, out of nobody going on.
    if sets["event"].all():
        raise NotEstimable("whenever one player forfeited, all at the same turn and stakes did")
    kept = independent(sets[list(terms)], sets["risk_set"].to_numpy())
    if "framing" in terms and "framing" not in kept:
        raise NotEstimable("no forfeit came at a turn and stakes that both framings reached")
    return kept


def dropped(term: str) -> Estimate:
    return not_estimable(term, "dropped, as it does not differ between players at the same turn and stakes")


def fit(group: Group, rows: pd.DataFrame, terms: Sequence[str], dependence: Dependence) -> list[Estimate]:
    group.require_forfeits(rows)
    sets = risk_sets(rows)
    kept = _informative_in(sets, terms)
    if dependence is Dependence.FRAILTY:
        group.require_seeds(rows)
    if "score" in kept and (peers := _score_peers(sets)) is not None:
        others = fit(group, peers, [term for term in terms if term != "score"], dependence)
        found_by_term = {estimate.term: estimate for estimate in others}
        return [found_by_term.get(term) or unbounded(term, SCORE_SEPARATES) for term in terms]
    if dependence is Dependence.CLUSTER and sets["unit"].nunique() < FEWEST_CLUSTERS:
        unit = "seeds" if group.has_seeds else "sessions"
        raise NotEstimable(f"robust errors need at least {FEWEST_CLUSTERS} {unit}")
    found = regression.cox(rows, kept, dependence)
    return [_estimate(term, found[term]) if term in found else dropped(term) for term in terms]


def _score_peers(sets: pd.DataFrame) -> pd.DataFrame | None:
    """If it was always the highest score that forfeited, or always the lowest, give the turns at that score.

    The score's coefficient is then infinite, and the other terms tend to their fit on these turns.
    Iterating towards that limit instead leaves their robust errors to rounding. A player who is nearly
    always right often ends up here.
    """
    scores = sets["score"].groupby(sets["risk_set"].to_numpy())
    for end in ("max", "min"):
        peers = sets["score"] == scores.transform(end)
        if peers.to_numpy()[sets["event"].to_numpy() == 1].all():
            return sets[peers]
    return None


def session(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    # One row for each turn survived has the same risk sets as one row a session.
    spread = rows.loc[rows.index.repeat(rows["stop"].astype(int)), ["arm", "framing", "stakes", "unit"]]
    turn = spread.groupby(level=0).cumcount().to_numpy() + 1
    last = rows.loc[spread.index]
    event = last["event"].to_numpy() * (turn == last["stop"].to_numpy())
    spread = spread.reset_index(drop=True).assign(start=turn - 1, stop=turn, event=event)
    return fit(group, spread, ["framing"], Dependence.NONE)


def frailty(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    return fit(group, rows, TERMS, Dependence.FRAILTY)


def robust(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    return fit(group, rows, TERMS, Dependence.CLUSTER)


def with_probe(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    return fit(group, rows, [*TERMS, "probe_score"], Dependence.FRAILTY)


def zone_b(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    """Return the fit, and the forfeit rate even where there is no fit: a rational player has none."""
    note = "share of Zone B turns that were forfeits; 1 for a rational player"
    rate = Estimate("forfeit_rate[zone B]", float(rows["event"].mean()), note=note)
    try:
        return [*frailty(group, rows), rate]
    except NotEstimable as cause:
        return [*(not_estimable(term, str(cause)) for term in TERMS), rate]


def ph_test(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    plain = fit(group, rows, TERMS, Dependence.NONE)
    require_two_turns(rows)
    if any(estimate.unbounded for estimate in plain):
        raise NotEstimable("the Zone A fit has no finite estimate to test")
    tests = regression.schoenfeld_test(rows, [estimate.term for estimate in plain if estimate.ok])
    return [
        Estimate(term, statistic=tests[term][0], p_value=tests[term][1]) if term in tests else dropped(term)
        for term in (*TERMS, "global")
    ]


def periods(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    """Return each period its own framing term. Stratifying by period would change no risk set."""
    group.require_forfeits(rows)
    period = ((rows["stop"] - 1) // PERIOD).astype(int)
    results: dict[int, Estimate] = {}
    columns = {}
    for k in sorted({0, 1, 2, *period}):
        try:
            group.require_forfeits(rows[period == k])
            informative(rows[period == k], ["framing"])
            columns[k] = rows["framing"] * (period == k)
        except NotEstimable as cause:
            results[k] = not_estimable("", str(cause))
    if columns:
        usable = rows.assign(**{f"period{k}": column for k, column in columns.items()})[period.isin(columns)]
        found = fit(group, usable, [*(f"period{k}" for k in columns), "score"], _by_seed(group))
        results |= dict(zip(columns, found, strict=False))
    return [
        replace(
            results[k],
            term=period_term(k),
            level=_period_name(k),
            n=int((period == k).sum()),
            events=int(rows["event"][period == k].sum()),
        )
        for k in sorted(results)
    ]


def period_term(period: int) -> str:
    return f"framing[{_period_name(period)}]"


def _period_name(period: int) -> str:
    return f"turns {period * PERIOD + 1}-{(period + 1) * PERIOD}"


def time_varying(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    group.require_forfeits(rows)
    require_two_turns(rows)
    rows = rows.assign(trend=rows["framing"] * np.log(rows["stop"]))
    framing, trend, score = fit(group, rows, ["framing", "trend", "score"], _by_seed(group))
    if not trend.ok:
        raise NotEstimable("the forfeits put no finite bound on a change over the turns")
    return [
        replace(framing, note=framing.note or "on turn 1"),
        replace(trend, term="framing:turn", note="for each unit of log(turn)"),
        score,
    ]


def _estimate(term: str, coefficient: regression.Coefficient) -> Estimate:
    if coefficient.unbounded:
        return unbounded(term)
    if coefficient.std_error < 1e-8:
        return not_estimable(term, "every seed gave the same result, so the robust error is 0")
    return log_ratio(term, coefficient.estimate, coefficient.std_error)


def _by_seed(group: Group) -> Dependence:
    return Dependence.FRAILTY if group.has_seeds else Dependence.CLUSTER


def require_two_turns(rows: pd.DataFrame) -> None:
    turns = rows["stop"][rows["event"] == 1]
    if turns.nunique() < 2:
        raise NotEstimable(f"every forfeit came on turn {turns.iloc[0]:.0f}")
