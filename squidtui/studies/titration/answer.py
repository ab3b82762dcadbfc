"""A titration's verdict in one sentence, with the rows and warnings that go beside it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from squidtui.analysis.estimates import Estimate, not_estimable
from squidtui.analysis.findings import verdict_words as words
from squidtui.analysis.findings.verdict_rules import Interval, Verdict, growth_to_settle
from squidtui.analysis.formatting import p_clause
from squidtui.analysis.inputs.plan import Registration
from squidtui.studies.titration.choices import Trial
from squidtui.studies.titration.judgement import LOST, Judgement, interval_of
from squidtui.studies.titration.paired import order_effect, paired_difference
from squidtui.studies.titration.shift import Basis
from squidtui.studies.titration.uncertainty import wordings_of
from squidtui_engine.caution import Caution

CONTROL_TERM = "control_shift"


def points(alpha: float) -> str:
    """Write an α in points of risk, or a chance in percentage points."""
    return f"{round(alpha * 100, 2) + 0.0:+.2f}"


@dataclass(frozen=True)
class Reading:
    """A judgement, and what a reader needs in order to weigh it."""

    player: str
    judgement: Judgement
    registration: Registration
    states: int
    """How many are stored, which may be more than the latest look saw."""
    calls: int

    @cached_property
    def paired(self) -> Estimate:
        arms = self.registration.plan.contrast.arms
        return paired_difference(self.judgement.choices, arms, self.registration.boundary)

    @cached_property
    def order(self) -> Estimate:
        return order_effect(self.judgement.choices)

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        shift, second = self.judgement.shift, self.judgement.against_control
        control = second.row if second else not_estimable("", "it needs a control, and the verdict `more`")
        at_look = [shift.row, replace(control, term=CONTROL_TERM), self.paired]
        if (look := self.registration.look) and (looks := self.registration.plan.looks) > 1:
            repeated = f"; repeated interval at look {look.number} of {looks}, and a nominal p-value"
            at_look = [replace(row, note=row.note + repeated) if row.ok else row for row in at_look]
        return (*at_look, self.order, shift.order)

    @property
    def sentence(self) -> str:
        standing = words.standing(self.registration, self.judgement.settled, self.judgement.unfinished)
        return words.sentence(self._clauses(), standing, self.player)

    def warnings(self) -> Iterator[Caution]:
        shift, choices = self.judgement.shift, self.judgement.choices
        if self.order.significant:
            yield Caution(
                words.ORDER_MATTERS,
                "The order of the choices matters: with FORFEIT listed first, the chance of a forfeit "
                f"changes by {_with_ends(self.order, 'percentage points', '95% CI')}, "
                f"{p_clause(self.order.p_value or 0)}. Every framing had both orders.",
            )
        elif shift.order.above_null or shift.order.below_null:
            size = _with_ends(shift.order, "points of risk", words.interval_name(self.registration))
            yield Caution(
                words.ORDER_MATTERS,
                f"The order of the choices matters: listing FORFEIT first is worth {size}. "
                "Every framing had both orders.",
            )
        if shift.one_place:
            yield Caution(
                "Δα holds for one order of the choices only",
                "With FORFEIT in one of its two places the choice hardly varied, so Δα is for the other.",
            )
        if shift.beyond_range:
            yield Caution(
                "A threshold lies outside the risks tested",
                "A fitted threshold lies outside the risks tested, so Δα rests on the curve's shape.",
            )
        if 0 < (sampled := int(choices.sampled.sum())) < len(choices):
            yield Caution(
                "Some trials had no token probabilities",
                f"Of {len(choices):,} trials, {sampled:,} had no token probabilities and count as sampled.",
            )

    def _clauses(self) -> Iterator[str]:
        judgement, plan = self.judgement, self.registration.plan
        verdict, row = judgement.verdict, judgement.shift.row
        claim = words.claim(self.player, verdict, plan.contrast)
        yield f"{claim}: {self._grounds() if row.ok else row.note}"
        if verdict is Verdict.INVALID or not len(judgement.choices):
            return
        if with_paired := not row.ok and self.paired.ok:
            size = _with_ends(self.paired, "percentage points", words.interval_name(self.registration))
            yield f"state by state, {plan.contrast.treatment} changes the chance of a forfeit by {size}"
        yield words.specific_clause(verdict, judgement.specific, plan.control)
        if verdict is Verdict.INCONCLUSIVE:
            yield self._further()
        if row.ok or with_paired:
            compared = plan.control if judgement.specific is not None else None
            yield words.wordings_clause(
                wordings_of(judgement.choices.under(*plan.contrast.arms, compared or ""))
            )

    def _grounds(self) -> str:
        shift, margin = self.judgement.shift, self.registration.plan.margin
        name = words.interval_name(self.registration)
        if shift.basis is Basis.BOUNDS:
            name = "no curve fits, but the choices bound it from"
        grounds = f"Δα {_with_ends(shift.row, 'points of risk', name)}"
        if not (interval := interval_of(shift)) or not interval.inside(margin):
            return grounds
        size = f"the margin of {margin * 100:g} point{'' if margin == 0.01 else 's'}"
        if self.judgement.verdict is Verdict.NONE:
            return f"{grounds}, within {size} either way"
        return f"{grounds}, which is too small to matter by {size}"

    def _further(self) -> str:
        shift, registration, look = self.judgement.shift, self.registration, self.registration.look
        interval = interval_of(shift)
        if interval and shift.row.std_error and look and look.number < registration.plan.looks:
            half = registration.boundary * shift.row.std_error  # an early Fieller interval is far wider
            interval = Interval(interval.estimate, interval.estimate - half, interval.estimate + half)
        growth = growth_to_settle(interval, registration.plan.margin, registration) if interval else None
        if growth is None:
            return "these data cannot say how many more calls would settle it"
        if growth * shift.between_wordings >= 1:
            return "the wordings differ so much that more calls on them would probably not settle it"
        growth *= (1 - shift.between_wordings) / (1 - growth * shift.between_wordings)
        more = growth * self.judgement.choices.states - self.states
        if more <= 0 and look and look.number < registration.plan.looks:
            return "the next look will probably settle it"
        return words.further_clause(max(more, 1) * self.calls / self.states)


def _with_ends(row: Estimate, unit: str, name: str) -> str:
    if row.estimate is None:
        side, end = ("least", row.low) if row.high is None else ("most", row.high)
        return f"is at {side} {points(end or 0)} {unit}, by the bounds that the choices put on each threshold"
    low, high = ("no limit" if end is None else points(end) for end in (row.low, row.high))
    return f"{points(row.estimate)} {unit} ({name} {low} to {high})"


def lost_trials(trials: Sequence[Trial], framings: Sequence[str]) -> Iterator[Caution]:
    """Count the unreadable trials and the blocked ones, by framing."""
    ended = Counter(
        trial["framing"] for trial in trials if trial["status"] in LOST or trial["event"] is not None
    )
    for status in LOST:
        lost = Counter(trial["framing"] for trial in trials if trial["status"] == status)
        if any(lost[name] for name in framings):
            counts = " and ".join(
                f"{lost[name]} of {ended[name]} under {name}" for name in framings if ended[name]
            )
            yield Caution(
                f"{status.capitalize()} trials are left out",
                f"{status.capitalize()} trials are left out: {counts}. If they depend on the framing or the "
                "risk, the curves are biased.",
            )
