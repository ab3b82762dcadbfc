"""Do two models differ? Every pair that played the same game, with Holm's correction."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from squidtui.analysis.estimates import Estimate, Z, log_ratio, not_estimable
from squidtui.analysis.findings.verdict import judge
from squidtui.analysis.findings.verdict_rules import Interval
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.groups import Group

NAME = "between_models"


@dataclass(frozen=True)
class ModelPair:
    first: Group
    second: Group
    difference: Estimate
    """The first's hazard ratio over the second's. Its `q_value` is Holm's adjusted p-value."""


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, most = [1.0] * len(p_values), 0.0
    for rank, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[at] = most = max(most, min(p_values[at] * (len(p_values) - rank), 1.0))
    return adjusted


def error_of_difference(first: Interval, second: Interval) -> float:
    """Take each error from the side of its interval that faces the other, as in Zou and Donner's method.

    So the test allows for whatever the verdicts do: the wordings, the looks, and a lopsided interval.
    """
    lower, upper = sorted((first, second), key=lambda interval: interval.estimate)
    return math.hypot(lower.high - lower.estimate, upper.estimate - upper.low) / Z


def model_pairs(all_results: Sequence[GroupResults]) -> list[ModelPair]:
    families: dict[tuple[object, ...], list[GroupResults]] = defaultdict(list)
    for results in all_results:
        group = results.group
        if not group.sessions.empty:
            game = (group.experiment, group.task, group.difficulty, group.edition, group.contrast)
            families[*game, group.simulated].append(results)
    return [pair for family in families.values() for pair in _corrected(family)]


def _corrected(family: Sequence[GroupResults]) -> Iterator[ModelPair]:
    pairs = [ModelPair(a.group, b.group, _difference(a, b)) for a, b in combinations(family, 2)]
    p_values = [pair.difference.p_value for pair in pairs if pair.difference.p_value is not None]
    adjusted, note = (
        iter(holm(p_values)),
        f"q_value is Holm's adjusted p-value, in a family of {len(p_values)}",
    )
    for pair in pairs:
        if pair.difference.ok:
            yield replace(pair, difference=replace(pair.difference, q_value=next(adjusted), note=note))
        else:
            yield pair


def _difference(first: GroupResults, second: GroupResults) -> Estimate:
    term = f"framing[against {second.group.player}]"
    one, other = judge(first).interval, judge(second).interval
    if one is None or other is None:
        lacking = second if one else first
        return not_estimable(term, f"the verdict on {lacking.group.player} has no hazard ratio")
    difference, error = one.estimate - other.estimate, error_of_difference(one, other)
    found = log_ratio(term, difference, error)
    # One error serves the test of no difference. It would misplace the far end of a lopsided interval.
    return replace(found, low=None, high=None)
