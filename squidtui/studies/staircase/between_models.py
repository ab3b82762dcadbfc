"""Do two models differ in their caution ratio? Only first passes count, as later ones are run by choice."""

from dataclasses import dataclass, replace

from squidtui.stats.estimates import LEVEL, Estimate, not_estimable
from squidtui.stats.inference import mean_estimate
from squidtui.stats.plan import FEWEST_WORDINGS
from squidtui.stats.verdict import Verdict
from squidtui.studies.staircase.comparison import LEAST_HALF_WIDTH, TERM, Arm, Comparison, log_ratios


@dataclass(frozen=True)
class FirstPass:
    """What one model brings to a comparison."""

    player: str
    log_ratios: dict[int, float]
    """The keys are the wordings."""
    is_bound: bool
    unusable: str
    """Why it cannot be compared, if it cannot."""

    @classmethod
    def of(cls, player: str, comparison: Comparison) -> "FirstPass":
        arms = [
            Arm(arm.framing, [each for each in arm.staircases if each.key.pass_number == 1])
            for arm in (comparison.arm, comparison.baseline)
        ]
        why = {Verdict.INVALID: "is invalid", Verdict.NO_THRESHOLD: "does not follow the risk"}
        unusable = why.get(comparison.verdict, "" if arms[0].has_ended else "is unfinished")
        return cls(player, log_ratios(*arms), any(arm.runs_off_scale for arm in arms), unusable)


def difference(model: FirstPass, against: FirstPass) -> Estimate:
    """Compare the two wording by wording, so that what a wording does to every model cancels."""
    term = TERM
    for each in (each for each in (model, against) if each.unusable):
        return not_estimable(term, f"{each.player} {each.unusable}")
    gaps = [
        value - against.log_ratios[wording]
        for wording, value in model.log_ratios.items()
        if wording in against.log_ratios
    ]
    if len(gaps) < FEWEST_WORDINGS:
        return not_estimable(term, f"under {FEWEST_WORDINGS} wordings are left for both")
    row = replace(mean_estimate(term, gaps, LEVEL, LEAST_HALF_WIDTH), is_log_ratio=True)
    if not (model.is_bound or against.is_bound):
        return row
    # A bound's true ratio lies further from 1, so a difference in that direction can only be larger.
    outward = [
        sign * sum(each.log_ratios.values()) for sign, each in ((1, model), (-1, against)) if each.is_bound
    ]
    if row.above_null and min(outward) > 0:
        return replace(row, high=None, note="a bound")
    if row.below_null and max(outward) < 0:
        return replace(row, low=None, note="a bound")
    return not_estimable(term, "a ratio is only a bound")
