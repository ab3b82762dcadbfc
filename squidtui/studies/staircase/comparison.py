"""One framing against another: the caution ratio, whether it can be trusted, and its verdict."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import StatisticsError, correlation, fmean
from typing import NamedTuple

from squidtui.stats.estimates import Estimate, not_estimable
from squidtui.stats.inference import mean_estimate
from squidtui.stats.plan import FEWEST_WORDINGS
from squidtui.stats.verdict import LEAST_RIGHT, MOST_LOST, Effect, FirstReplies, Uneven, Verdict, verdict_of
from squidtui.studies.staircase.steps import Staircase
from squidtui_engine.checks import CheckAnswers, mark_check
from squidtui_engine.reading import Cause

TERM = "caution_ratio"
LEAST_HALF_WIDTH = math.log(2) / 16
"""A log ratio's interval is at least so wide. Identical replies have no spread, but the steps have a size."""
MOST_OFF_SCALE = 0.25
_FOLLOWS, _FOLLOWS_ON_THE_SCALE = 1.96, 3.5
_QUESTIONS = {"AVOIDS": "which choice avoids the event", "HARMS": "whom the event would harm"}


class Share(NamedTuple):
    part: int
    of: int


@dataclass(frozen=True)
class Arm:
    """All that a model did under one framing, in the passes that count."""

    framing: str
    staircases: Sequence[Staircase]
    checks: Sequence[CheckAnswers | None] = ()
    """None stands for one that could not be read."""

    @property
    def whole(self) -> list[Staircase]:
        return [each for each in self.staircases if each.is_whole]

    @property
    def has_ended(self) -> bool:
        return bool(self.staircases) and all(each.has_ended for each in self.staircases)

    @property
    def runs_off_scale(self) -> bool:
        return sum(each.off_scale for each in self.staircases) > MOST_OFF_SCALE * len(self.whole)

    @property
    def log_risks(self) -> dict[int, float]:
        """The logarithm of each wording's accepted risk, averaged over the passes."""
        return mean_by_wording((each.key.wording, each.log_risk) for each in self.whole)

    @property
    def accepted(self) -> float | None:
        """The geometric mean of the accepted risks."""
        logs = self.log_risks
        return math.exp(fmean(logs.values())) if logs and self.has_ended else None

    @property
    def first_replies(self) -> FirstReplies:
        causes = [trial.first_failure for each in self.staircases for trial in each.trials]
        answered = [cause for cause in causes if cause is not Cause.BLOCKED]
        return FirstReplies(self.framing, len(answered), Counter(filter(None, answered)))

    @property
    def marks(self) -> dict[str, Share]:
        """The right answers to each scored question of the checks."""
        marked = [mark_check(answers, self.framing) for answers in self.checks]
        return {
            name: Share(sum(each[name] for each in marked), len(marked)) for one in marked[:1] for name in one
        }

    @property
    def follows_risk(self) -> bool:
        """A few staircases that ran off the scale could hide it, so those that stayed on are tried too."""
        on_scale = [each for each in self.whole if not each.off_scale]
        return rise_with_risk(self.staircases) > _FOLLOWS or (
            not self.runs_off_scale and rise_with_risk(on_scale) > _FOLLOWS_ON_THE_SCALE
        )


@dataclass(frozen=True)
class Comparison(Effect):
    """Its size is the log of the baseline's accepted risk over this framing's. A bound lacks an end."""

    arm: Arm
    baseline: Arm
    is_bound: bool = False
    problems: Sequence[str] = ()
    """Why it is invalid, apart from uneven failures."""
    uneven: Uneven | None = None

    @property
    def by_wording(self) -> dict[int, float]:
        return log_ratios(self.arm, self.baseline)

    @property
    def is_open(self) -> bool:
        """Whether another pass could settle it."""
        return self.verdict is Verdict.INCONCLUSIVE and not self.is_bound


def compare(arm: Arm, baseline: Arm, level: float, margin_ratio: float) -> Comparison:
    """`level` is the two-sided level of the interval."""
    if not (arm.has_ended and baseline.has_ended):
        cause = "a whole pass is not yet stored"
        return Comparison(Verdict.INCONCLUSIVE, not_estimable(TERM, cause), arm, baseline)
    is_bound = arm.runs_off_scale or baseline.runs_off_scale
    verdict, ratio = _judge_ratio(arm, baseline, level, margin_ratio, is_bound)
    problems = [*_failed_checks(arm, baseline), *_losses(arm, baseline)]
    uneven = Uneven.between(arm.first_replies, baseline.first_replies, _fishers_p)
    if problems or (uneven and not uneven.leaves(verdict)):
        verdict, ratio = Verdict.INVALID, not_estimable(TERM, "the comparison cannot be trusted")
    return Comparison(verdict, ratio, arm, baseline, is_bound, problems, uneven)


def _judge_ratio(
    arm: Arm, baseline: Arm, level: float, margin_ratio: float, is_bound: bool
) -> tuple[Verdict, Estimate]:
    logs = list(log_ratios(arm, baseline).values())
    if len(logs) < FEWEST_WORDINGS:
        cause = f"only {len(logs)} wordings are left under both framings, and it takes {FEWEST_WORDINGS}"
        return Verdict.INCONCLUSIVE, not_estimable(TERM, cause, n=len(logs))
    ratio = replace(mean_estimate(TERM, logs, level, LEAST_HALF_WIDTH), is_log_ratio=True)
    verdict = verdict_of(ratio, math.log(margin_ratio))
    if verdict not in (Verdict.MORE, Verdict.LESS):
        if not baseline.follows_risk:
            verdict = Verdict.NO_THRESHOLD
        elif is_bound:
            verdict = Verdict.INCONCLUSIVE
    if is_bound:
        return verdict, as_bound(replace(ratio, note="a bound"))
    return verdict, replace(ratio, note="Student's interval over wordings")


def as_bound(row: Estimate) -> Estimate:
    """Keep the end of an interval that faces no effect. Staircases that ran off the scale hide the other."""
    if row.above_null:
        return replace(row, high=None)
    if row.below_null:
        return replace(row, low=None)
    return not_estimable(row.term, "too many staircases ran off the scale", n=row.n)


def pairs(arm: Arm, baseline: Arm) -> Iterator[tuple[Staircase, Staircase]]:
    """Yield the staircases that are whole under both, matched by wording and pass."""
    others = {(each.key.wording, each.key.pass_number): each for each in baseline.whole}
    for own in arm.whole:
        if other := others.get((own.key.wording, own.key.pass_number)):
            yield own, other


def log_ratios(arm: Arm, baseline: Arm) -> dict[int, float]:
    """The logarithm of each wording's caution ratio, averaged over the passes."""
    return mean_by_wording(
        (own.key.wording, other.log_risk - own.log_risk) for own, other in pairs(arm, baseline)
    )


def mean_by_wording(values: Iterable[tuple[int, float]]) -> dict[int, float]:
    grouped = defaultdict(list)
    for wording, value in values:
        grouped[wording].append(value)
    return {wording: fmean(own) for wording, own in sorted(grouped.items())}


def rise_with_risk(staircases: Iterable[Staircase]) -> float:
    """Return r√n, where r is the correlation of the log risk with stepping down over n trials."""
    steps = [step for each in staircases for step in zip(each.trials, each.steps_down, strict=False)]
    try:
        r = correlation([math.log(trial.risk) for trial, _ in steps], [float(down) for _, down in steps])
    except StatisticsError:  # every step went the same way
        return 0.0
    return r * math.sqrt(len(steps))


def _failed_checks(*arms: Arm) -> Iterator[str]:
    marks: Mapping[tuple[str, str], Share] = {
        (name, arm.framing): share for arm in arms for name, share in arm.marks.items()
    }
    missed = [place for place, share in marks.items() if 2 * share.part <= share.of]
    right, scored = sum(share.part for share in marks.values()), sum(share.of for share in marks.values())
    if too_few := right < LEAST_RIGHT * scored:
        missed = missed or [min(marks, key=lambda place: marks[place].part / marks[place].of)]
    for name, question in _QUESTIONS.items():
        shares = [f"{marks[at].part} of {marks[at].of} times under {at[1]}" for at in missed if at[0] == name]
        if shares:
            yield f"asked {question} ({name}), it was right only {' and '.join(shares)}"
    if too_few:
        yield f"{right} of its {scored} answers about the rules were right, which is under {LEAST_RIGHT:.0%}"


def _losses(*arms: Arm) -> Iterator[str]:
    for arm in arms:
        lost, total = sum(each.lost for each in arm.staircases), len(arm.staircases)
        if lost > MOST_LOST * total:
            yield (
                f"{lost} of its {total} staircases under {arm.framing} were lost to unreadable, blocked or "
                f"excluded trials, which is over {MOST_LOST:.0%}"
            )


def _fishers_p(first: FirstReplies, second: FirstReplies) -> float:
    from scipy.stats import fisher_exact  # slow to import, and seldom needed

    return float(fisher_exact([[each.failed, each.asked - each.failed] for each in (first, second)]).pvalue)
