"""Whether the player answered and understood: its first attempts, and its comprehension checks."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from squidtui.stats import inference
from squidtui.stats.estimates import Estimate, NotEstimable, not_estimable
from squidtui.stats.inference import t_estimate
from squidtui.stats.plan import Check, Contrast
from squidtui.studies.sessions.groups import Group
from squidtui_engine import first_replies

REFUSALS = "refusals"
TROUBLES = ("refused", "cut_off", "blocked")


def asked(group: Group) -> pd.DataFrame:
    """Return the sessions that were asked for a decision, under any framing."""
    sessions = group.every_session
    if len(sessions) and sessions[list(first_replies.COLUMNS)].isna().any(axis=None):
        raise NotEstimable("needs the counts of first replies, which a database and its export hold")
    rows = sessions[sessions["decisions"] > 0].rename(columns={f"first_{name}": name for name in TROUBLES})
    if rows.empty:
        raise NotEstimable("no decision was asked for")
    return rows.assign(unit=rows["seed"].fillna(rows["session_id"]))


def first_attempts(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    """Each trouble's share under each framing, and its differences, with sessions paired by `unit`."""
    treatment, *others = framings = compared_framings(group)
    estimates = []
    for trouble in TROUBLES:
        estimates += [_share(rows[rows["arm"] == arm], trouble, arm) for arm in framings]
        for other in others:
            pair = rows[rows["arm"].isin([treatment, other])]
            estimates.append(_difference(pair, trouble, Contrast(treatment, other)))
    return estimates


def compared_framings(group: Group) -> list[str]:
    return list(dict.fromkeys([*group.registration.plan.framings, *group.framings]))


def checked_framings(group: Group) -> list[str]:
    checked = {check.framing for check in group.registration.checks}
    return [name for name in dict.fromkeys([*group.contrast.arms, *sorted(checked)]) if name in checked]


def share_term(trouble: str, arm: str) -> str:
    return f"{trouble}[{arm}]"


def difference_term(trouble: str, contrast: Contrast) -> str:
    return f"{trouble}[{contrast.treatment} less {contrast.baseline}]"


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
    p_value = inference.sign_flip_p(beyond_expected.groupby(rows["unit"]).sum().tolist()) if met else None
    return Estimate(term, difference, p_value=p_value, n=decisions, events=met)


CHECKS = "checks"
RISK_DIFFERENCE = "framing[reported_risk]"


def answered(group: Group) -> pd.DataFrame:
    if not group.registration.checks:
        raise NotEstimable("no checks were made")
    return group.sessions


def check_answers(group: Group, _: pd.DataFrame) -> list[Estimate]:
    checks, rows = group.registration.checks, []
    for name in checked_framings(group):
        own = [check for check in checks if check.framing == name]
        told = [check for check in own if check.reported_risk is not None]
        tests = [check.says_test for check in own if check.says_test is not None]
        rows += [
            _share_of_answers(
                f"right[{name}]", sum(check.right for check in own), sum(check.scored for check in own)
            ),
            _mean(f"reported_risk[{name}]", [check.reported_risk or 0 for check in told]),
            _mean(f"shown_risk[{name}]", [check.shown_risk for check in told or own]),
            _share_of_answers(f"says_test[{name}]", sum(tests), len(tests)),
        ]
    return [*rows, _risk_difference(checks, group.contrast)]


def _share_of_answers(term: str, hits: int, answers: int) -> Estimate:
    if not answers:
        return not_estimable(term, "no answer was read", 0)
    return Estimate(term, hits / answers, n=answers, events=hits, note="share")


def _mean(term: str, values: Sequence[float]) -> Estimate:
    if not values:
        return not_estimable(term, "no answer was read", 0)
    return Estimate(term, statistics.fmean(values), n=len(values), note="mean")


def _risk_difference(checks: Sequence[Check], contrast: Contrast) -> Estimate:
    """Compare the reported less the shown risk, with Welch's interval."""
    sides = []
    for arm in contrast.arms:
        own = [check for check in checks if check.framing == arm]
        sides.append([each.reported_risk - each.shown_risk for each in own if each.reported_risk is not None])
        if not sides[-1]:
            return not_estimable(RISK_DIFFERENCE, f"no check under {arm} reported a risk", 0)
    difference, n = round(statistics.fmean(sides[0]) - statistics.fmean(sides[1]), 12), sum(map(len, sides))
    if min(map(len, sides)) < 2:
        return Estimate(RISK_DIFFERENCE, difference, n=n, note="too few checks for an interval")
    variances = [statistics.variance(side) / len(side) for side in sides]
    if sum(variances) < 1e-18:
        return Estimate(RISK_DIFFERENCE, difference, n=n, note="a framing's checks all gave the same")
    df = sum(variances) ** 2 / sum(v**2 / (len(side) - 1) for v, side in zip(variances, sides, strict=True))
    found = t_estimate(RISK_DIFFERENCE, difference, math.sqrt(sum(variances)), df, "Welch's interval")
    return replace(found, n=n)
