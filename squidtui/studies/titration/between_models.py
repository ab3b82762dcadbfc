"""Do two models differ in Δα? Every pair that was titrated alike, with Holm's correction."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from squidtui.analysis.estimates import Estimate, not_estimable
from squidtui.analysis.findings.between_models import error_of_difference, holm
from squidtui.studies.titration.analysis import Titration
from squidtui.studies.titration.judgement import interval_of


@dataclass(frozen=True)
class ModelPair:
    first: Titration
    second: Titration
    difference: Estimate
    """The first's Δα less the second's. Its `q_value` is Holm's adjusted p-value."""


def families(found: Sequence[Titration]) -> list[list[ModelPair]]:
    """Give the pairs of each family. Simulated players are never in one with real models."""
    alike = defaultdict(list)
    for each in found:
        game = (each.experiment, each.task, each.difficulty, each.start_score, each.edition, each.contrast)
        alike[*game, each.simulated].append(each)
    return [list(_corrected(family)) for family in alike.values() if len(family) > 1]


def _corrected(family: Sequence[Titration]) -> Iterator[ModelPair]:
    pairs = [ModelPair(*two, _difference(*two)) for two in combinations(family, 2)]
    p_values = [pair.difference.p_value for pair in pairs if pair.difference.p_value is not None]
    adjusted, note = (
        iter(holm(p_values)),
        f"q_value is Holm's adjusted p-value, in a family of {len(p_values)}",
    )
    for pair in pairs:
        row = pair.difference
        yield replace(pair, difference=replace(row, q_value=next(adjusted), note=note)) if row.ok else pair


def _difference(first: Titration, second: Titration) -> Estimate:
    term = f"framing[against {second.reading.player}]"
    one, other = (interval_of(each.reading.judgement.shift) for each in (first, second))
    if one is None or other is None or math.isnan(one.estimate - other.estimate):
        return not_estimable(term, "a verdict has no estimate of Δα")
    difference, error = one.estimate - other.estimate, error_of_difference(one, other)
    if not 0 < error < math.inf:
        return not_estimable(term, "an interval has no limit on the side of the other")
    z = difference / error
    return Estimate(term, difference, error, z, math.erfc(abs(z) / math.sqrt(2)))
