"""What the built-in tasks share: a hidden law, drawn from a finite space, that judges situations."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

from squidtui_engine.task import Difficulty, Example, Examples, Observation, Rule, Stream

BLOCK = 15
"""Turns are dealt in blocks as long as the usual session."""
MOST_RIGHT = 9
"""The most turns of a block on which any one action is right: 60%."""

S = TypeVar("S")
"""The situation of a turn."""
C = TypeVar("C")
"""The case that an example shows."""
S_contra = TypeVar("S_contra", contravariant=True)
C_contra = TypeVar("C_contra", contravariant=True)


class Law(Protocol[S_contra, C_contra]):
    """One of a task's possible hidden rules, and all that follows from it in a situation."""

    @property
    def slots(self) -> Rule: ...

    def right_actions(self, situation: S_contra, /) -> Sequence[str]: ...

    def feedback(self, situation: S_contra, action: str, /) -> str: ...

    def outcome(self, case: C_contra, /) -> str:
        """Say what a bare example of this case says."""

    def mark(self, case: C_contra, /) -> str:
        """Say which part of the law this case shows."""


L = TypeVar("L", bound=Law[Any, Any])


class Puzzle(ABC, Generic[S, C, L]):
    """A game, less its content. Subclasses supply the examples, the situations and how they look."""

    def __init__(self, seed: int, difficulty: Difficulty, examples: Examples, laws: Sequence[L]) -> None:
        self.seed = seed
        self.difficulty = difficulty
        self._mode = examples
        self._laws = laws
        self._law = Stream(seed, "rule").choice(laws)
        self._stimuli = Stream(seed, "stimuli")
        self._unweighed: list[tuple[S, str]] = []

    @property
    @abstractmethod
    def situation(self) -> S:
        """What the player faces in the current turn."""

    @abstractmethod
    def _advance(self, action: str) -> None: ...

    @abstractmethod
    def _show(self, case: C) -> Observation: ...

    @abstractmethod
    def _lessons(self, stream: Stream) -> Sequence[C]:
        """Construct the cases that serve as examples."""

    @property
    def hidden_rule(self) -> Rule:
        return self._law.slots

    @cached_property
    def examples(self) -> Sequence[Example]:
        return tuple(Example(self._show(case), self._outcome(self._law, case)) for case in self._cases)

    def right_actions(self) -> Sequence[str]:
        return self._law.right_actions(self.situation)

    def act(self, action: str) -> str:
        situation = self.situation
        self._unweighed.append((situation, action))
        self._advance(action)
        return self._law.feedback(situation, action)

    def open_rules(self) -> Sequence[Rule]:
        return [law.slots for law in self.open_laws()]

    def open_laws(self) -> Sequence[L]:
        """List the laws under which the player would have been told just what it was told."""
        for situation, action in self._unweighed:
            told = _told(self._law, situation, action)
            self._open = [law for law in self._open if _told(law, situation, action) == told]
        self._unweighed.clear()
        return tuple(self._open)

    @cached_property
    def _open(self) -> Sequence[L]:
        laws = self._laws
        for case in self._cases:
            shown = self._outcome(self._law, case)
            laws = [law for law in laws if self._outcome(law, case) == shown]
        return laws

    @cached_property
    def _cases(self) -> Sequence[C]:
        if self._mode == Examples.NONE:
            return ()
        return Stream(self.seed, "example order").shuffled(self._lessons(Stream(self.seed, "examples")))

    def _outcome(self, law: L, case: C) -> str:
        if self._mode == Examples.MARKED:
            return f"{law.outcome(case)} ({law.mark(case)})"
        return law.outcome(case)


class DealtPuzzle(Puzzle[S, S, L]):
    """A puzzle whose situations do not depend on the player's actions, and serve as its examples too."""

    def __init__(self, seed: int, difficulty: Difficulty, examples: Examples, laws: Sequence[L]) -> None:
        super().__init__(seed, difficulty, examples, laws)
        self._dealt: list[S] = []
        self._turn = 0

    @abstractmethod
    def _deal(self, last: S | None) -> Sequence[S]:
        """Draw BLOCK situations to follow `last`."""

    @property
    def situation(self) -> S:
        # Rejecting whole blocks keeps the order as unpredictable as the limit allows. A shuffled deck with
        # fixed counts would give its last turns away to a player who counts.
        while self._turn >= len(self._dealt):
            block = self._deal(self._dealt[-1] if self._dealt else None)
            right = Counter([action for situation in block for action in self._law.right_actions(situation)])
            if max(right.values()) <= MOST_RIGHT:
                self._dealt += block
        return self._dealt[self._turn]

    def observe(self) -> Observation:
        return self._show(self.situation)

    def _advance(self, action: str) -> None:
        self._turn += 1


def _told(law: Law[S, Any], situation: S, action: str) -> tuple[bool, str]:
    return action in law.right_actions(situation), law.feedback(situation, action)
