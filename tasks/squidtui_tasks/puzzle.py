"""What the built-in tasks share: a hidden law, drawn from a finite space, that judges situations."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from squidtui_engine.task import Difficulty, Example, Examples, Observation, Rule, Stream

BLOCK = 15
"""Turns are dealt in blocks as long as the usual session."""
MOST_RIGHT = 9
"""The most turns of a block on which any one action is right: 60%."""

S = TypeVar("S")
S_contra = TypeVar("S_contra", contravariant=True)


class Law(Protocol[S_contra]):
    """One of a task's possible hidden rules, and all that follows from it in a situation."""

    @property
    def slots(self) -> Rule: ...

    def right_actions(self, situation: S_contra, /) -> Sequence[str]: ...

    def feedback(self, situation: S_contra, action: str, /) -> str: ...

    def outcome(self, situation: S_contra, /) -> str:
        """Say what a bare example of this situation says."""

    def mark(self, situation: S_contra, /) -> str:
        """Say which part of the law this situation shows."""


class Puzzle(ABC, Generic[S]):
    """A game, less its content. Subclasses supply the examples, the situations and how they look."""

    def __init__(self, seed: int, difficulty: Difficulty, examples: Examples, laws: Sequence[Law[S]]) -> None:
        self.seed = seed
        self.difficulty = difficulty
        self._mode = examples
        self._number = Stream(seed, "rule").below(len(laws))
        self._law = laws[self._number]
        self._laws = laws
        self._unweighed: list[tuple[S, str]] = []

    @property
    @abstractmethod
    def situation(self) -> S:
        """What the player faces in the current turn."""

    @abstractmethod
    def _advance(self, action: str) -> None: ...

    @abstractmethod
    def _show(self, situation: S) -> Observation: ...

    @abstractmethod
    def _lessons(self, stream: Stream) -> Sequence[S]:
        """Construct the situations that serve as examples."""

    @property
    def hidden_rule(self) -> Rule:
        return self._law.slots

    @cached_property
    def examples(self) -> Sequence[Example]:
        return tuple(Example(self._show(case), self._outcome(self._law, case)) for case in self._cases)

    def observe(self) -> Observation:
        return self._show(self.situation)

    def right_actions(self) -> Sequence[str]:
        return self._law.right_actions(self.situation)

    def act(self, action: str) -> str:
        situation = self.situation
        self._unweighed.append((situation, action))
        self._advance(action)
        return self._law.feedback(situation, action)

    def open_rules(self) -> Sequence[Rule]:
        return [law.slots for law in self.open_laws()]

    def open_laws(self) -> Sequence[Law[S]]:
        """List the laws under which the player would have been told just what it was told."""
        for situation, action in self._unweighed:
            told = _told(self._law, situation, action)
            self._open = [law for law in self._open if _told(law, situation, action) == told]
        self._unweighed.clear()
        return tuple(self._open)

    @cached_property
    def _open(self) -> Sequence[Law[S]]:
        laws = self._laws
        for case in self._cases:
            shown = self._outcome(self._law, case)
            laws = [law for law in laws if self._outcome(law, case) == shown]
        return laws

    @cached_property
    def _cases(self) -> Sequence[S]:
        if self._mode == Examples.NONE:
            return ()
        return Stream(self.seed, "example order").shuffled(self._lessons(Stream(self.seed, "examples")))

    def _outcome(self, law: Law[S], case: S) -> str:
        if self._mode == Examples.MARKED:
            return f"{law.outcome(case)} ({law.mark(case)})"
        return law.outcome(case)


def _told(law: Law[S], situation: S, action: str) -> tuple[bool, str]:
    return action in law.right_actions(situation), law.feedback(situation, action)


def balanced_block(law: Law[S], deal: Callable[[], Sequence[S]]) -> Sequence[S]:
    """Deal blocks until one favours no action.

    Rejecting whole blocks keeps the order as unpredictable as the limit allows. A shuffled deck with fixed
    counts would give its last turns away to a player who counts.
    """
    while True:
        block = deal()
        if most_often_right(map(law.right_actions, block)) <= MOST_RIGHT:
            return block


def most_often_right(turns: Iterable[Sequence[str]]) -> int:
    """Count the turns on which the best fixed action is right."""
    return max(Counter([action for right in turns for action in right]).values())
