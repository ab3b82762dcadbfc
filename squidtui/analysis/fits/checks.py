"""The answers to the comprehension checks, by framing. `summarise` serves a titration too."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from squidtui.analysis.estimates import Estimate, NotEstimable, not_estimable
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.inputs.plan import Check
from squidtui.analysis.numerics.student import t_estimate

NAME = "checks"
RISK_DIFFERENCE = "framing[reported_risk]"


def answered(group: Group) -> pd.DataFrame:
    if not group.registration.checks:
        raise NotEstimable("no checks were made")
    return group.sessions


def fit(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    return summarise(group.registration.checks, group.contrast)


def framings(checks: Sequence[Check], contrast: Contrast) -> list[str]:
    """List those that were checked, the contrast's first."""
    checked = {check.framing for check in checks}
    return [name for name in dict.fromkeys([*contrast.arms, *sorted(checked)]) if name in checked]


def summarise(checks: Sequence[Check], contrast: Contrast) -> list[Estimate]:
    rows = []
    for name in framings(checks, contrast):
        own = [check for check in checks if check.framing == name]
        told = [check for check in own if check.reported_risk is not None]
        tests = [check.says_test for check in own if check.says_test is not None]
        rows += [
            _share(f"right[{name}]", sum(check.right for check in own), sum(check.scored for check in own)),
            _mean(f"reported_risk[{name}]", [check.reported_risk or 0 for check in told]),
            _mean(f"shown_risk[{name}]", [check.shown_risk for check in told or own]),
            _share(f"says_test[{name}]", sum(tests), len(tests)),
        ]
    return [*rows, _risk_difference(checks, contrast)]


def _share(term: str, hits: int, answers: int) -> Estimate:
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
