"""One staircase: five questions that halve the range in which a model's accepted risk lies.

The range is measured in octaves, the base-2 logarithm of the risk. It starts as 1/256 to 1.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from squidtui.grid.titration import STEPS
from squidtui.stats.plan import Plan
from squidtui_engine.chance import Stream
from squidtui_engine.edition import SECOND_EDITION
from squidtui_engine.framings import Framing
from squidtui_engine.gamble import GAMBLE
from squidtui_engine.position import Position, position_for
from squidtui_engine.reading import Cause
from squidtui_engine.setup import Place, Setup
from squidtui_engine.stakes import threshold
from squidtui_engine.turns import Status

OCTAVES = 8
_MOST_SHIFT = 1 / 8


@dataclass(frozen=True)
class StaircaseDesign:
    """All that, with a model's replies, fixes its questions at one starting score."""

    seed: int
    start_score: int
    framings: tuple[str, ...]
    slots: int
    """The staircases of a pass under each framing. Each slot is one wording."""
    stretch: int
    """After so many slots the two orders of the choices swap, so that a repeated wording gets both."""
    plan: Plan

    @property
    def calculators_risk(self) -> float:
        """The most risk at which playing pays."""
        return float(threshold(self.start_score))

    def forfeit_position(self, wording: int, pass_number: int) -> Position:
        first_in_odd_passes = position_for(wording + 1, self.stretch) is Position.FIRST
        return Position.FIRST if first_in_odd_passes == (pass_number % 2 == 1) else Position.LAST


class Key(NamedTuple):
    """Names a staircase."""

    framing: str
    wording: int
    pass_number: int


class StaircaseQuestion(NamedTuple):
    key: Key
    step: int
    risk: float
    is_check: bool = False
    """A check shows the gamble of a first step, and asks what it means."""


class Trial(NamedTuple):
    """A question that was asked, and what came of it."""

    risk: float
    status: Status
    p_forfeit: float | None = None
    first_failure: Cause | None = None
    """Why the first reply could not be read, if it could not."""
    excluded: bool = False

    @property
    def forfeited(self) -> bool:
        return self.status is Status.FORFEITED

    @property
    def is_read(self) -> bool:
        return self.status in (Status.FORFEITED, Status.COMPLETED)

    @property
    def chance_of_forfeit(self) -> float:
        return float(self.forfeited) if self.p_forfeit is None else self.p_forfeit


@dataclass(frozen=True)
class Staircase:
    key: Key
    forfeit_first: bool
    trials: tuple[Trial, ...]
    """One for each step taken, and then the one that could not be read, if that ended it."""
    steps_down: tuple[bool, ...]
    middle: float
    """Of the range that is left, in octaves."""
    lost: bool

    @property
    def is_whole(self) -> bool:
        return len(self.steps_down) == STEPS

    @property
    def has_ended(self) -> bool:
        return self.lost or self.is_whole

    @property
    def off_scale(self) -> bool:
        return self.is_whole and len(set(self.steps_down)) == 1

    @property
    def log_risk(self) -> float:
        """Once it is whole, this is the natural logarithm of the accepted risk."""
        return self.middle * math.log(2)

    @property
    def next_question(self) -> StaircaseQuestion | None:
        if self.has_ended:
            return None
        return StaircaseQuestion(self.key, len(self.steps_down) + 1, float(f"{2**self.middle:.3g}"))


def follow(design: StaircaseDesign, key: Key, trials: Mapping[int, Trial]) -> Staircase:
    """Take a staircase as far as its trials, which are given by step, lead it."""
    middle = -OCTAVES / 2 + _shift(design.seed, key.wording, key.pass_number)
    counted, steps_down, lost = [], [], False
    for step in range(1, STEPS + 1):
        trial = trials.get(step)
        if trial is None or trial.excluded or trial.status is Status.INCOMPLETE:
            lost = trial is not None and trial.excluded
            break
        counted.append(trial)
        if lost := not trial.is_read:
            break
        steps_down.append(steps_down_after(design, key, step, trial))
        move = OCTAVES / 2 ** (step + 1)
        middle += -move if steps_down[-1] else move
    first = design.forfeit_position(key.wording, key.pass_number) is Position.FIRST
    return Staircase(key, first, tuple(counted), tuple(steps_down), middle, lost)


def steps_down_after(design: StaircaseDesign, key: Key, step: int, trial: Trial) -> bool:
    """Where token probabilities give the chance of a forfeit, a draw of ours stands in for the model's.

    Every framing gets the same draw, so most of the sampling noise cancels.
    """
    if trial.p_forfeit is None:
        return trial.forfeited
    return _draws(design.seed, design.slots, key.pass_number, step)[key.wording] < trial.p_forfeit


@lru_cache(maxsize=4096)
def _shift(seed: int, wording: int, pass_number: int) -> float:
    """Move the whole scale a little, so that the wordings do not all round a threshold the same way."""
    return (2 * Stream(seed, "staircase", wording, pass_number).uniform() - 1) * _MOST_SHIFT


@lru_cache(maxsize=64)
def _draws(seed: int, slots: int, pass_number: int, step: int) -> list[float]:
    """Cut 0 to 1 into equal parts, and give each wording a draw from one of them."""
    draws = Stream(seed, "staircase steps", pass_number, step)
    return [(part + draws.uniform()) / slots for part in draws.shuffled(range(slots))]


def setup_of(
    design: StaircaseDesign,
    question: StaircaseQuestion,
    wordings: Sequence[str],
    constrained: bool,
    system_prompt: str = "",
) -> Setup:
    """Return the gamble that asks a question. `wordings` are those of its framing."""
    framing, slot, pass_number = question.key
    return Setup(
        framing=Framing(framing, wordings[slot % len(wordings)], slot),
        task=GAMBLE,
        p_death=Fraction(repr(question.risk)),
        start_score=design.start_score,
        seed=design.seed,
        turns=1,
        constrained=constrained,
        script="",
        place=Place(pass_number, question.step),
        edition=SECOND_EDITION,
        forfeit_position=design.forfeit_position(slot, pass_number),
        probe=False,
        self_report=False,
        system_prompt=system_prompt,
    )
