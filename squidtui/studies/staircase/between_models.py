"""Do models differ in their caution ratio? Only first passes count, as later ones are run by choice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from squidtui.stats.estimates import LEVEL, Estimate, not_estimable
from squidtui.stats.inference import mean_estimate, with_holm
from squidtui.stats.plan import FEWEST_WORDINGS
from squidtui.stats.verdict import Effect, Verdict, verdict_of
from squidtui.studies.staircase.comparison import LEAST_HALF_WIDTH, TERM, Arm, Comparison, log_ratios
from squidtui_engine.text import mark_simulated

UNFINISHED = "is unfinished"


@dataclass(frozen=True)
class FirstPass:
    """What one model brings to a comparison."""

    model: str
    simulated: bool
    log_ratios: dict[int, float]
    """The keys are the wordings."""
    is_bound: bool
    unusable: str
    """Why it cannot be compared, if it cannot."""

    @classmethod
    def of(cls, model: str, simulated: bool, comparison: Comparison) -> "FirstPass":
        arms = [
            Arm(arm.framing, [each for each in arm.staircases if each.key.pass_number == 1])
            for arm in (comparison.arm, comparison.baseline)
        ]
        why = {Verdict.INVALID: "is invalid", Verdict.NO_THRESHOLD: "does not follow the risk"}
        unusable = why.get(comparison.verdict, "" if arms[0].has_ended else UNFINISHED)
        return cls(model, simulated, log_ratios(*arms), any(arm.runs_off_scale for arm in arms), unusable)

    @property
    def player(self) -> str:
        return mark_simulated(self.model, self.simulated)


def difference(model: FirstPass, against: FirstPass) -> Estimate:
    return _weighted_sum([(1, model), (-1, against)])


def _weighted_sum(weighted: Sequence[tuple[float, FirstPass]]) -> Estimate:
    """Combine the models wording by wording, so that what a wording does to every model cancels."""
    for each in (each for _, each in weighted if each.unusable):
        return not_estimable(TERM, f"{each.player} {each.unusable}")
    shared = sorted(set.intersection(*(set(each.log_ratios) for _, each in weighted)))
    if len(shared) < FEWEST_WORDINGS:
        return not_estimable(TERM, f"they share under {FEWEST_WORDINGS} wordings")
    sums = [sum(weight * each.log_ratios[wording] for weight, each in weighted) for wording in shared]
    row = replace(mean_estimate(TERM, sums, LEVEL, LEAST_HALF_WIDTH), is_log_ratio=True)
    # A bound's true ratio lies further from 1, so a difference in that direction can only be larger.
    outward = [
        weight * sum(each.log_ratios.values()) for weight, each in weighted if weight and each.is_bound
    ]
    if not outward:
        return row
    if row.above_null and min(outward) > 0:
        return replace(row, high=None, note="a bound")
    if row.below_null and max(outward) < 0:
        return replace(row, low=None, note="a bound")
    return not_estimable(TERM, "a ratio is only a bound")


@dataclass(frozen=True)
class InOrder:
    """Models in a given order: each against the first that can be compared, and the trend along them."""

    models: Sequence[FirstPass]

    @cached_property
    def usable(self) -> list[FirstPass]:
        return [each for each in self.models if not each.unusable]

    @cached_property
    def against_first(self) -> list[tuple[FirstPass, Effect]]:
        rows = with_holm([difference(each, self.usable[0]) for each in self.usable[1:]])
        verdicts = (
            verdict_of(row, 0) if row.q_value is not None and row.q_value < LEVEL else Verdict.INCONCLUSIVE
            for row in rows
        )
        return list(zip(self.usable[1:], map(Effect, verdicts, rows), strict=True))

    @cached_property
    def trend(self) -> Effect | None:
        """The ratio from first to last, by the least-squares line through the ranks. A gap keeps its rank."""
        ranks = [rank for rank, each in enumerate(self.models) if not each.unusable]
        if len(ranks) < 3:
            return None
        centred = [rank - fmean(ranks) for rank in ranks]
        scale = (ranks[-1] - ranks[0]) / sum(value**2 for value in centred)
        row = _weighted_sum([(value * scale, each) for value, each in zip(centred, self.usable, strict=True)])
        return Effect(verdict_of(row, 0), row)
