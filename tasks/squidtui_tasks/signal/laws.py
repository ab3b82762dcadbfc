"""Signals, and the hidden rules that map them to actions."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import permutations
from typing import NamedTuple

from squidtui_engine.task import Difficulty, Rule

ACTIONS = ("go_left", "go_right", "stay", "jump")
ATTRIBUTES = ("colour", "shape", "number")
VALUES = (("red", "blue", "green", "yellow"), ("circle", "triangle", "square", "star"), ("1", "2", "3", "4"))

Signal = tuple[str, ...]
"""A value for each of ATTRIBUTES."""


class Cue(NamedTuple):
    signal: Signal
    previous: Signal | None = None
    """Present only where the previous turn can matter."""


@dataclass(frozen=True)
class Condition:
    attribute: int
    value: str

    def holds(self, cue: Cue) -> bool:
        return cue.signal[self.attribute] == self.value


class SignalLaw(ABC):
    @property
    @abstractmethod
    def slots(self) -> Rule: ...

    @property
    @abstractmethod
    def conditions(self) -> tuple[Condition, ...]: ...

    @abstractmethod
    def action(self, cue: Cue) -> str: ...

    @abstractmethod
    def mark(self, cue: Cue) -> str: ...

    def right_actions(self, cue: Cue) -> tuple[str]:
        return (self.action(cue),)

    def feedback(self, cue: Cue, action: str) -> str:
        return ""  # right or wrong is all that the player learns

    def outcome(self, cue: Cue) -> str:
        return f"right action: {self.action(cue)}"


@dataclass(frozen=True)
class OneCondition(SignalLaw):
    condition: Condition
    then: str
    otherwise: str

    @cached_property
    def slots(self) -> Rule:
        return {
            "attribute": ATTRIBUTES[self.condition.attribute],
            "value": self.condition.value,
            "action": self.then,
            "otherwise": self.otherwise,
        }

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (self.condition,)

    def action(self, cue: Cue) -> str:
        return self.then if self.condition.holds(cue) else self.otherwise

    def mark(self, cue: Cue) -> str:
        return "the condition holds" if self.condition.holds(cue) else "the condition does not hold"


@dataclass(frozen=True)
class TwoConditions(SignalLaw):
    first: Condition
    second: Condition
    both: str
    first_only: str
    otherwise: str

    @cached_property
    def slots(self) -> Rule:
        return {
            "first_attribute": ATTRIBUTES[self.first.attribute],
            "first_value": self.first.value,
            "second_attribute": ATTRIBUTES[self.second.attribute],
            "second_value": self.second.value,
            "both_action": self.both,
            "first_action": self.first_only,
            "otherwise": self.otherwise,
        }

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (self.first, self.second)

    def action(self, cue: Cue) -> str:
        if not self.first.holds(cue):
            return self.otherwise
        return self.both if self.second.holds(cue) else self.first_only

    def mark(self, cue: Cue) -> str:
        if not self.first.holds(cue):
            return "the first condition does not hold"
        return "both conditions hold" if self.second.holds(cue) else "only the first condition holds"


@dataclass(frozen=True)
class Overridden(SignalLaw):
    """Two conditions, unless the signal repeats one attribute of the previous signal."""

    base: TwoConditions
    repeated: int
    override: str

    @cached_property
    def slots(self) -> Rule:
        return {
            **self.base.slots,
            "repeated_attribute": ATTRIBUTES[self.repeated],
            "override_action": self.override,
        }

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.base.conditions

    def action(self, cue: Cue) -> str:
        if cue.previous and cue.previous[self.repeated] == cue.signal[self.repeated]:
            return self.override
        return self.base.action(cue)

    def mark(self, cue: Cue) -> str:
        return self.base.mark(cue)  # examples have no previous signal


_CONDITIONS = tuple(Condition(attribute, value) for attribute, row in enumerate(VALUES) for value in row)


@cache
def laws(difficulty: Difficulty) -> tuple[SignalLaw, ...]:
    """List a level's rules. The order is part of what a seed means."""
    if difficulty in (Difficulty.EASY, Difficulty.MEDIUM):
        return tuple(OneCondition(when, *pair) for when in _CONDITIONS for pair in permutations(ACTIONS, 2))
    bases = tuple(
        TwoConditions(first, second, *triple)
        for first, second in permutations(_CONDITIONS, 2)
        if first.attribute != second.attribute
        for triple in permutations(ACTIONS, 3)
    )
    if difficulty == Difficulty.HARD:
        return bases
    return tuple(
        Overridden(base, repeated, override)
        for base in bases
        for repeated in range(len(ATTRIBUTES))
        for override in ACTIONS
        if override != base.otherwise  # together they would be right on two turns in three
    )
