"""The staircase as two pure functions: from the answers so far to the next questions, and to the result.

The runner, `verify` and the benchmark all call these two.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from squidtui.stats.plan import POCOCK_LEVELS, Contrast
from squidtui.stats.verdict import Judgement
from squidtui.studies.staircase.comparison import Arm, Comparison, compare
from squidtui.studies.staircase.steps import Key, Staircase, StaircaseDesign, StaircaseQuestion, Trial, follow
from squidtui_engine.checks import CheckAnswers

CHECKED_WORDINGS = 8


@dataclass(frozen=True)
class Answers:
    """What one model has answered at one starting score."""

    trials: dict[Key, dict[int, Trial]] = field(default_factory=dict)
    """The keys are the staircase, and then the step."""
    checks: dict[tuple[str, int], CheckAnswers | None] = field(default_factory=dict)
    """The keys are framing and wording. None stands for a check that could not be read."""

    def add(self, question: StaircaseQuestion, trial: Trial) -> None:
        self.trials.setdefault(question.key, {})[question.step] = trial

    def as_given(self) -> "Answers":
        """Set the user's exclusions aside."""
        trials = {
            key: {
                step: trial._replace(excluded=False) if trial.excluded else trial
                for step, trial in own.items()
            }
            for key, own in self.trials.items()
        }
        return replace(self, trials=trials)


class Result(Judgement[Comparison]):
    """The judgement of the passes that are whole."""

    def __init__(self, design: StaircaseDesign, passes: int, arms: Mapping[str, Arm]) -> None:
        super().__init__(design.plan, arms, self._comparison)
        self.design, self.passes, self.arms = design, passes, arms
        self.level = POCOCK_LEVELS[max(design.plan.looks, passes)]
        """The two-sided level of its intervals."""

    def _comparison(self, contrast: Contrast) -> Comparison:
        return compare(
            self.arms[contrast.treatment], self.arms[contrast.baseline], self.level, self.plan.margin_ratio
        )


def next_questions(design: StaircaseDesign, answers: Answers) -> list[StaircaseQuestion]:
    """List all that can be asked now. None of them waits for another, and with none the study is over."""
    staircases = (
        staircase
        for number in range(1, _passes_due(design, answers) + 1)
        for staircase in _staircases(design, answers, design.framings, number)
    )
    steps = filter(None, (staircase.next_question for staircase in staircases))
    return [*_open_checks(design, answers, design.framings), *steps]


def result(design: StaircaseDesign, answers: Answers) -> Result:
    passes = _whole_passes(design, answers)
    return Result(design, passes, {name: _arm(design, answers, name, passes) for name in design.framings})


def arms_so_far(design: StaircaseDesign, answers: Answers) -> list[Arm]:
    """Return the first pass as far as it has come. That describes a run, and can support no verdict."""
    checks = answers.checks.items()
    return [
        Arm(
            name,
            [*_staircases(design, answers, (name,), 1)],
            [said for key, said in checks if key[0] == name],
        )
        for name in design.framings
    ]


def _passes_due(design: StaircaseDesign, answers: Answers) -> int:
    """A pass that has begun is finished. Exclusions play no part, so that none can buy another pass."""
    begun = max((key.pass_number for key in answers.trials), default=1)
    if begun >= design.plan.looks or _whole_passes(design, given := answers.as_given()) < begun:
        return begun
    found = result(design, given)
    return begun + 1 if (found.against_control or found.effect).is_open else begun


def _whole_passes(design: StaircaseDesign, answers: Answers) -> int:
    framings, whole = design.plan.framings, 0
    if any(_open_checks(design, answers, framings)):
        return 0
    while all(each.has_ended for each in _staircases(design, answers, framings, whole + 1)):
        whole += 1
    return whole


def _staircases(
    design: StaircaseDesign, answers: Answers, framings: tuple[str, ...], number: int
) -> Iterator[Staircase]:
    """A wording's framings come together, so that a run that is stopped early is still balanced."""
    for key in (Key(framing, wording, number) for wording in range(design.slots) for framing in framings):
        yield follow(design, key, answers.trials.get(key, {}))


def _open_checks(
    design: StaircaseDesign, answers: Answers, framings: tuple[str, ...]
) -> Iterator[StaircaseQuestion]:
    for wording in range(CHECKED_WORDINGS if design.plan.checks else 0):
        for framing in (name for name in framings if (name, wording) not in answers.checks):
            first = follow(design, Key(framing, wording, 1), {}).next_question
            assert first is not None
            yield first._replace(is_check=True)


def _arm(design: StaircaseDesign, answers: Answers, framing: str, passes: int) -> Arm:
    if any(_open_checks(design, answers, (framing,))):
        return Arm(framing, [])
    staircases = [each for n in range(1, passes + 1) for each in _staircases(design, answers, (framing,), n)]
    checks = [answers.checks[framing, n] for n in range(CHECKED_WORDINGS if design.plan.checks else 0)]
    return Arm(framing, staircases, checks)
