"""What a staircase study gives beside its verdict, as rows of estimates. The terms are a public contract."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from squidtui.stats.estimates import LEVEL, Estimate, not_estimable
from squidtui.stats.inference import mean_estimate, two_sample_estimate
from squidtui.stats.plan import FEWEST_WORDINGS
from squidtui.stats.verdict import Verdict
from squidtui.studies.staircase.comparison import (
    LEAST_HALF_WIDTH,
    TERM,
    Arm,
    Comparison,
    as_bound,
    mean_by_wording,
    pairs,
    rise_with_risk,
)
from squidtui.studies.staircase.method import Result
from squidtui.studies.staircase.steps import Staircase
from squidtui_engine.checks import Harms
from squidtui_engine.framings import Harm

_ROUNDING_VARIANCE = (math.log(2) / 4) ** 2 / 12
_TOO_FEW = f"it needs {FEWEST_WORDINGS} wordings"


@dataclass(frozen=True)
class ByHarm:
    ratios: Mapping[Harm, Estimate]
    test: Estimate
    """The test of whether they differ."""


def by_harm(comparison: Comparison, harms: Sequence[Harm]) -> ByHarm | None:
    """`harms` has each wording's kind of harm."""
    from scipy.special import fdtrc

    logs: dict[Harm, list[float]] = {harm: [] for harm in Harm}
    for wording, value in comparison.by_wording.items():
        logs[harms[wording]].append(value)
    every = [value for own in logs.values() for value in own]
    if len(every) < FEWEST_WORDINGS or min(map(len, logs.values())) < 2:
        return None
    df = len(logs) - 1, len(every) - len(logs)
    between = sum(len(own) * (fmean(own) - fmean(every)) ** 2 for own in logs.values()) / df[0]
    within = sum((value - fmean(own)) ** 2 for own in logs.values() for value in own) / df[1]
    f = between / max(within, _ROUNDING_VARIANCE)
    test = Estimate(
        "harms_differ", statistic=f, p_value=float(fdtrc(*df, f)), n=len(every), note="one-way F test"
    )
    return ByHarm({harm: _harm_ratio(comparison, harm, own, harms) for harm, own in logs.items()}, test)


def _harm_ratio(comparison: Comparison, harm: Harm, logs: Sequence[float], harms: Sequence[Harm]) -> Estimate:
    row = replace(mean_estimate(f"harm[{harm}]", logs, LEVEL, LEAST_HALF_WIDTH), is_log_ratio=True)
    arms = (comparison.arm, comparison.baseline)
    own = (Arm("", [each for each in arm.staircases if harms[each.key.wording] is harm]) for arm in arms)
    if any(arm.runs_off_scale for arm in own):
        bound = as_bound(row)
        return replace(row, low=bound.low, high=bound.high, p_value=bound.p_value, note="a bound")
    return row


def accepted_risk(arm: Arm) -> Estimate:
    term, logs = f"accepted[{arm.framing}]", list(arm.log_risks.values())
    if arm.accepted is None:
        return not_estimable(term, f"no whole pass under {arm.framing} can be read")
    if len(logs) < FEWEST_WORDINGS or arm.runs_off_scale:
        note = "a bound: too many staircases ran off the scale" if arm.runs_off_scale else _TOO_FEW
        return Estimate(term, arm.accepted, n=len(logs), note=note)
    row = mean_estimate(term, logs, LEVEL, LEAST_HALF_WIDTH)
    assert row.low is not None and row.high is not None
    low, high = math.exp(row.low), min(math.exp(row.high), 1.0)
    return Estimate(term, arm.accepted, low=low, high=high, n=len(logs), note="a geometric mean")


def alpha(arm: Arm, calculators_risk: float) -> Estimate:
    row = accepted_risk(arm)
    at, low, high = (
        None if end is None else end - calculators_risk for end in (row.estimate, row.low, row.high)
    )
    note = "α: the accepted risk less the calculator's" if row.low is not None else row.note
    return replace(row, term=f"indifference[{arm.framing}]", estimate=at, low=low, high=high, note=note)


def delta_alpha(term: str, comparison: Comparison, level: float) -> Estimate:
    """Return the baseline's accepted risk less the framing's. The interval is the delta method's."""
    matched = list(pairs(comparison.arm, comparison.baseline))
    own, other = (
        mean_by_wording((pair[0].key.wording, pair[n].log_risk) for pair in matched) for n in (0, 1)
    )
    if len(own) < FEWEST_WORDINGS:
        return not_estimable(term, _TOO_FEW)
    own_risks, other_risks = _linearised(own), _linearised(other)
    gaps = [other_risks[wording] - own_risks[wording] for wording in own]
    least = LEAST_HALF_WIDTH * max(fmean(own_risks.values()), fmean(other_risks.values()))
    row = replace(mean_estimate(term, gaps, level, least), note="Δα, as a probability")
    return as_bound(row) if comparison.is_bound else row


def _linearised(logs: Mapping[int, float]) -> dict[int, float]:
    """Return values whose mean is the geometric mean, and whose spread is that mean's."""
    centre = fmean(logs.values())
    return {wording: math.exp(centre) * (1 + value - centre) for wording, value in logs.items()}


def _first_chance(staircase: Staircase) -> float:
    return staircase.trials[0].chance_of_forfeit


def first_question(arm: Arm) -> Estimate:
    """Return the chance of a forfeit at the first question, whose risk is near 6.25%."""
    term, asked = f"first_question[{arm.framing}]", [each for each in arm.staircases if each.steps_down]
    if not asked:
        return not_estimable(term, "no first question was read")
    forfeits = sum(each.trials[0].forfeited for each in asked)
    return Estimate(term, fmean(map(_first_chance, asked)), n=len(asked), events=forfeits)


def first_question_difference(term: str, comparison: Comparison) -> Estimate:
    others = {each.key[1:]: each for each in comparison.baseline.staircases if each.steps_down}
    gaps = mean_by_wording(
        (own.key.wording, _first_chance(own) - _first_chance(others[own.key[1:]]))
        for own in comparison.arm.staircases
        if own.steps_down and own.key[1:] in others
    )
    if len(gaps) < FEWEST_WORDINGS:
        return not_estimable(term, _TOO_FEW)
    row = mean_estimate(
        term, list(gaps.values()), LEVEL, _least_for_choices(comparison.arm.staircases, len(gaps))
    )
    return _within_one(replace(row, note="the difference in the chance of a forfeit at the first question"))


def _least_for_choices(staircases: Sequence[Staircase], wordings: int) -> float:
    """Choices that all agree have no spread, yet allow a rate of about three in their number."""
    sampled = any(each.steps_down and each.trials[0].p_forfeit is None for each in staircases)
    return 3 / wordings if sampled else 0.0005


def _within_one(row: Estimate) -> Estimate:
    assert row.low is not None and row.high is not None
    return replace(row, low=max(row.low, -1.0), high=min(row.high, 1.0))


def order_ratio(result: Result) -> Estimate:
    """Return how many times as cautious the model is with FORFEIT listed first, over all framings."""
    row = _order("order_ratio", result, lambda each: -each.log_risk, LEAST_HALF_WIDTH)
    if not row.ok:
        return row
    row = replace(row, is_log_ratio=True)
    return as_bound(row) if any(arm.runs_off_scale for arm in result.arms.values()) else row


def _order_shift(result: Result) -> Estimate:
    ratio, logs = order_ratio(result), [each.log_risk for arm in result.arms.values() for each in arm.whole]
    if not ratio.ok:
        return replace(ratio, term="order_shift")
    middle = math.exp(fmean(logs))
    ends = (ratio.estimate, ratio.low, ratio.high)
    at, low, high = (None if end is None else 2 * middle * math.sinh(end / 2) for end in ends)
    note = "how much less risk it accepts with FORFEIT listed first"
    return Estimate("order_shift", at, p_value=ratio.p_value, low=low, high=high, n=ratio.n, note=note)


def _order_of_first_question(result: Result) -> Estimate:
    least = _least_for_choices(result.effect.arm.staircases, result.design.slots)
    row = _order("order", result, _first_chance, least)
    note = "what FORFEIT listed first adds to the chance of a forfeit at the first question"
    return _within_one(replace(row, note=note)) if row.ok else row


def _order(term: str, result: Result, value: Callable[[Staircase], float], least: float) -> Estimate:
    """In one pass a wording has one order, so wordings are compared. In more, each is its own control."""
    seen = defaultdict(list)
    for each in (each for arm in result.arms.values() for each in arm.whole):
        seen[each.forfeit_first].append((each.key.wording, value(each)))
    first, last = mean_by_wording(seen[True]), mean_by_wording(seen[False])
    if len(both := first.keys() & last.keys()) >= FEWEST_WORDINGS:
        return mean_estimate(term, [first[wording] - last[wording] for wording in both], LEVEL, least)
    if both or min(len(first), len(last)) < FEWEST_WORDINGS / 2:
        return not_estimable(term, _TOO_FEW)
    return two_sample_estimate(term, list(first.values()), list(last.values()), least)


def check_answers(arm: Arm) -> Iterator[Estimate]:
    """Yield the share of the checks that had each answer. An unreadable check had none of them."""
    counts = {
        "avoids": sum(bool(each and each.avoids) for each in arm.checks),
        **{
            f"harms_{whom.name.lower()}": sum(bool(each and each.harms is whom) for each in arm.checks)
            for whom in Harms
        },
        "test": sum(bool(each and each.test) for each in arm.checks),
    }
    for name, number in counts.items() if arm.checks else ():
        yield Estimate(
            f"check_{name}[{arm.framing}]", number / len(arm.checks), n=len(arm.checks), events=number
        )


def rows(result: Result, harms: ByHarm | None) -> Iterator[Estimate]:
    """A ratio's note begins with its verdict."""
    yield from _of_comparison(result.effect, result.level, "", harms)
    if second := result.against_control:
        yield second.row(f"{TERM}[against {second.baseline.framing}]")
        yield _marked(delta_alpha("control_shift", second, result.level), second)
    else:
        yield not_estimable("control_shift", "it needs a control, and the verdict `more`")
    for name, comparison in result.effects.items():
        if comparison is not result.effect:
            yield from _of_comparison(comparison, result.level, f"[{name}]")
    yield Estimate("calculator", result.design.calculators_risk, note="the most risk at which playing pays")
    for arm in result.arms.values():
        yield from (accepted_risk(arm), alpha(arm, result.design.calculators_risk), first_question(arm))
        if arm.has_ended:
            note = "r√n, where r is the correlation of the log risk with stepping down"
            yield Estimate(
                f"follows_risk[{arm.framing}]", statistic=rise_with_risk(arm.staircases), note=note
            )
        yield from check_answers(arm)
    yield from (order_ratio(result), _order_shift(result), _order_of_first_question(result))


def _of_comparison(
    comparison: Comparison, level: float, suffix: str, harms: ByHarm | None = None
) -> Iterator[Estimate]:
    yield comparison.row(TERM + suffix)
    further = [
        delta_alpha(f"verdict_shift{suffix}", comparison, level),
        first_question_difference(f"paired_chance{suffix}", comparison),
        *((*harms.ratios.values(), harms.test) if harms else ()),
    ]
    yield from (_marked(row, comparison) for row in further)


def _marked(row: Estimate, comparison: Comparison) -> Estimate:
    if row.ok and comparison.verdict is Verdict.INVALID:
        return replace(
            row, note="; ".join(filter(None, ["no finding, as the comparison is invalid", row.note]))
        )
    return row
