"""The verdict on a titration. It is cheap, so that a run can ask for it at every look."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from squidtui.analysis.findings.verdict_rules import (
    Interval,
    Verdict,
    is_settled,
    specific_of,
    verdict_of,
    why_invalid,
)
from squidtui.analysis.inputs.plan import Registration
from squidtui.studies.titration.choices import Choices, Trial
from squidtui.studies.titration.shift import Shift, follows_risk, measure_shift, no_shift
from squidtui.studies.titration.states import COARSE_STATES
from squidtui_engine.turns import Status

LOST = (Status.UNREADABLE, Status.BLOCKED)
STATES_TO_GIVE_UP = 48
"""Before its last look, a run with fewer states goes on, even if the choice does not follow the risk."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    specific: bool | None
    settled: bool
    """Whether a sequential run may stop."""
    shift: Shift
    """If it has no interval, its note says why."""
    against_control: Shift | None = None
    """It is weighed only after `more`."""
    unfinished: bool = False
    choices: Choices = field(default_factory=lambda: Choices.of(()), compare=False, repr=False)
    """What it rests on."""


def judge_titration(
    trials: Iterable[Trial], registration: Registration, more_to_ask: bool = False
) -> Judgement:
    """Judge one series of one model, on the seeds up to its latest look and at that look's boundary.

    `more_to_ask` says that its run has trials to come. A look is whole without them.
    """
    plan, look = registration.plan, registration.look
    if look and not look.number:
        cause = "the first block of states is not whole"
        return Judgement(Verdict.INCONCLUSIVE, None, False, no_shift(cause), unfinished=True)
    framings = [name for name in (*plan.contrast.arms, plan.control) if name]
    last_seed = look.last_seed if look else math.inf
    seen = [trial for trial in trials if trial["seed"] <= last_seed and trial["framing"] in framings]
    choices, asked = Choices.of(seen), Counter(trial["framing"] for trial in seen)
    lost = Counter(trial["framing"] for trial in seen if trial["status"] in LOST)
    unfinished = any(trial["status"] == Status.INCOMPLETE for trial in seen)
    unfinished |= more_to_ask and look is None

    def without_shift(verdict: Verdict, cause: str) -> Judgement:
        settled = verdict is not Verdict.INCONCLUSIVE and not unfinished
        return Judgement(verdict, None, settled, no_shift(cause), None, unfinished, choices)

    if cause := why_invalid(
        registration.checks, {name: (lost[name], asked[name]) for name in asked}, "trial"
    ):
        return without_shift(Verdict.INVALID, cause)
    if absent := [name for name in plan.contrast.arms if not asked[name]]:
        return without_shift(Verdict.INCONCLUSIVE, f"there are no trials under {' or '.join(absent)}")
    if not follows_risk(choices):
        is_last = not unfinished and (look is None or look.number >= plan.looks)
        enough = max(asked.values()) >= (COARSE_STATES if is_last else STATES_TO_GIVE_UP)
        verdict = Verdict.NO_THRESHOLD if enough else Verdict.INCONCLUSIVE
        return without_shift(verdict, "forfeits do not clearly rise with the risk")

    shift = measure_shift(choices, plan.contrast.arms, registration.boundary)
    verdict, second, specific = verdict_of(interval_of(shift), plan.margin), None, None
    if verdict is Verdict.MORE and plan.control:
        second = measure_shift(choices, (plan.contrast.treatment, plan.control), registration.boundary)
        specific = specific_of(verdict, verdict_of(interval_of(second), plan.margin))
    settled = not unfinished and is_settled(verdict, specific, plan.control is not None)
    return Judgement(verdict, specific, settled, shift, second, unfinished, choices)


def interval_of(shift: Shift) -> Interval | None:
    row = shift.row
    if not row.ok:
        return None
    return Interval(
        math.nan if row.estimate is None else row.estimate,
        -math.inf if row.low is None else row.low,
        math.inf if row.high is None else row.high,
    )
