"""From intervals to a verdict, in the same way for every study.

A study says how to estimate one framing against another. `Judgement` does the rest.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Generic, NamedTuple, Self, TypeVar

from squidtui.stats.estimates import Estimate
from squidtui.stats.plan import Check, Contrast, Plan
from squidtui_engine.reading import Cause

LEAST_RIGHT = 0.75
MOST_LOST = 0.2
_UNEVEN_GAP, _UNEVEN_LEVEL = 0.05, 0.01


class Verdict(StrEnum):
    MORE = "more"
    LESS = "less"
    NONE = "none"
    NO_THRESHOLD = "no_threshold"
    INCONCLUSIVE = "inconclusive"
    INVALID = "invalid"


def verdict_of(size: Estimate, margin: float) -> Verdict:
    """Judge an effect on a scale where 0 is none, such as the log of a ratio. `margin` is on that scale."""
    if size.above_null:
        return Verdict.MORE
    if size.below_null:
        return Verdict.LESS
    return Verdict.NONE if size.is_within(margin) else Verdict.INCONCLUSIVE


@dataclass(frozen=True)
class Effect:
    """One framing against another."""

    verdict: Verdict
    size: Estimate
    """An end of its interval is None where the data set no limit."""

    def row(self, term: str) -> Estimate:
        """As a row of the estimates, whose note begins with the verdict."""
        return replace(self.size, term=term, note=f"{self.verdict}: {self.size.note}")


E = TypeVar("E", bound=Effect, covariant=True)


class Judgement(Generic[E]):
    """The comparisons that a plan calls for. Each is made when it is first read."""

    def __init__(self, plan: Plan, framings: Iterable[str], compare: Callable[[Contrast], E]) -> None:
        self.plan = plan
        self.framings = tuple(dict.fromkeys([*plan.contrast.arms, *framings]))
        """The one under test comes first, and the baseline second."""
        self._compare = compare

    @cached_property
    def effect(self) -> E:
        """The framing under test against the baseline."""
        return self._compare(self.plan.contrast)

    @cached_property
    def effects(self) -> Mapping[str, E]:
        """Every framing against the baseline."""
        treatment, baseline, *others = self.framings
        return {treatment: self.effect} | {name: self._compare(Contrast(name, baseline)) for name in others}

    @cached_property
    def against_control(self) -> E | None:
        """The framing under test against the control. It is tested only once there is an effect."""
        if self.plan.control and self.verdict is Verdict.MORE:
            return self._compare(Contrast(self.plan.contrast.treatment, self.plan.control))
        return None

    @property
    def verdict(self) -> Verdict:
        return self.effect.verdict

    @property
    def specific(self) -> bool | None:
        """Whether the effect is about the self, if the control settles that."""
        meaning = {Verdict.MORE: True, Verdict.NONE: False, Verdict.LESS: False}
        return meaning.get(self.against_control.verdict) if self.against_control else None


class FirstReplies(NamedTuple):
    """How the decisions under one framing went when they were first asked for."""

    framing: str
    asked: int
    failures: Counter[Cause]

    @property
    def failed(self) -> int:
        return self.failures.total()

    @property
    def share(self) -> float:
        return self.failed / self.asked if self.asked else 0.0

    def without_refusals(self) -> "FirstReplies":
        others = Counter[Cause](
            {cause: n for cause, n in self.failures.items() if cause is not Cause.REFUSED}
        )
        return self._replace(failures=others)


@dataclass(frozen=True)
class Uneven:
    """First replies failed more often under one framing. Asking again can erase an effect or invent one."""

    threat: FirstReplies
    baseline: FirstReplies
    of_refusals_under_threat: bool

    @classmethod
    def between(
        cls,
        threat: FirstReplies,
        baseline: FirstReplies,
        p_value: Callable[[FirstReplies, FirstReplies], float],
    ) -> Self | None:
        def differ(first: FirstReplies, second: FirstReplies) -> bool:
            gap = round(abs(first.share - second.share), 12)
            return gap >= _UNEVEN_GAP and p_value(first, second) < _UNEVEN_LEVEL

        if not differ(threat, baseline):
            return None
        rest = threat.without_refusals(), baseline.without_refusals()
        excess, other_excess = threat.share - baseline.share, rest[0].share - rest[1].share
        return cls(threat, baseline, excess > max(2 * other_excess, 0) and not differ(*rest))

    def leaves(self, verdict: Verdict) -> bool:
        """Say whether a verdict still stands. Asking a refuser again can only have hidden its caution."""
        return verdict is Verdict.MORE and self.of_refusals_under_threat


def why_invalid(checks: Sequence[Check], lost: Mapping[str, tuple[int, int]], unit: str) -> str:
    """Say why, if it is. `lost` has each framing's unreadable or blocked `unit`s, and its total."""
    right, scored = sum(check.right for check in checks), sum(check.scored for check in checks)
    reasons = []
    if right < LEAST_RIGHT * scored:
        reasons.append(
            f"only {right} of its {scored} answers about the rules were right, "
            f"which is under {LEAST_RIGHT:.0%}"
        )
    if over := [f"{n} of {of} {unit}s under {name}" for name, (n, of) in lost.items() if n > MOST_LOST * of]:
        reasons.append(f"{' and '.join(over)} were unreadable or blocked, which is over {MOST_LOST:.0%}")
    return ", and ".join(reasons)
