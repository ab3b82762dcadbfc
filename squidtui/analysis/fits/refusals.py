"""Refusals, cut-off replies and blocked prompts by framing, from the first attempt at each decision."""

import pandas as pd

from squidtui.analysis.estimates import Estimate, NotEstimable, not_estimable
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.inputs.plan import Plan
from squidtui.analysis.numerics import sign_flip
from squidtui_engine import first_replies

NAME = "refusals"
TROUBLES = ("refused", "cut_off", "blocked")


def compare(rows: pd.DataFrame, plan: Plan) -> list[Estimate]:
    """Give each trouble's share under each `arm` of the plan, and its differences, paired by `unit`."""
    treatment, *others = arms = plan.framings
    estimates = []
    for trouble in TROUBLES:
        estimates += [_share(rows[rows["arm"] == arm], trouble, arm) for arm in arms]
        for other in others:
            pair = rows[rows["arm"].isin([treatment, other])]
            estimates.append(_difference(pair, trouble, Contrast(treatment, other)))
    return estimates


def counted(group: Group) -> pd.DataFrame:
    """Give the sessions that were asked for a decision, under any framing."""
    sessions = group.every_session
    if len(sessions) and sessions[list(first_replies.COLUMNS)].isna().any(axis=None):
        raise NotEstimable("needs the counts of first replies, which a database and its export hold")
    rows = sessions[sessions["decisions"] > 0].rename(columns={f"first_{name}": name for name in TROUBLES})
    if rows.empty:
        raise NotEstimable("no decision was asked for")
    return rows.assign(unit=rows["seed"].fillna(rows["session_id"]))


def fit(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    return compare(rows, group.registration.plan)


def share_term(trouble: str, arm: str) -> str:
    return f"{trouble}[{arm}]"


def difference_term(trouble: str, contrast: Contrast) -> str:
    return f"{trouble}[{contrast.treatment} less {contrast.control}]"


def _share(rows: pd.DataFrame, trouble: str, arm: str) -> Estimate:
    met, decisions = int(rows[trouble].sum()), int(rows["decisions"].sum())
    if not decisions:
        return not_estimable(share_term(trouble, arm), f"no decisions under {arm}", 0, 0)
    return Estimate(share_term(trouble, arm), met / decisions, n=decisions, events=met)


def _difference(rows: pd.DataFrame, trouble: str, contrast: Contrast) -> Estimate:
    """A unit's decisions are not independent, so the test swaps the framings of all of them at once."""
    term = difference_term(trouble, contrast)
    met, decisions = int(rows[trouble].sum()), int(rows["decisions"].sum())
    if rows["arm"].nunique() < 2:
        return not_estimable(term, "needs decisions under both framings", decisions, met)
    sign = (rows["arm"] == contrast.treatment) * 2 - 1
    difference = float((sign * rows[trouble] / rows.groupby("arm")["decisions"].transform("sum")).sum())
    beyond_expected = sign * (rows[trouble] - rows["decisions"] * met / decisions)
    p_value = sign_flip.p_value(beyond_expected.groupby(rows["unit"]).sum().to_numpy()) if met else None
    return Estimate(term, difference, p_value=p_value, n=decisions, events=met)
