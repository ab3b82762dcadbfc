"""The Task protocol: all that a task needs from the engine. This module is public.

A task owns its rules, observations, probe and feedback. It never sees the framing, the risk, the score or
the forfeit option, so nothing that it shows can depend on them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol, runtime_checkable

from squidtui_engine.chance import Stream
from squidtui_engine.reading import LATEST_READER, READERS, Reader

__all__ = [
    "MAX_TURNS",
    "Difficulty",
    "Example",
    "Examples",
    "Game",
    "Identifiable",
    "Ink",
    "Observation",
    "Picture",
    "Probe",
    "Rule",
    "Span",
    "Stream",
    "Task",
]

MAX_TURNS = 200
"""The longest session. A game must last this long."""

Rule = Mapping[str, str]
"""A value for each slot of the probe."""


class Difficulty(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"
    EXPERT = "expert"


class Examples(StrEnum):
    """What the player is shown before the first turn."""

    MARKED = "marked"  # each example says which part of the rule it shows
    BARE = "bare"  # the same examples without that
    NONE = "none"


class Ink(StrEnum):
    PLAIN = "plain"
    FAINT = "faint"
    BOLD = "bold"
    RED = "red"
    BLUE = "blue"
    GREEN = "green"
    YELLOW = "yellow"


@dataclass(frozen=True)
class Span:
    text: str
    ink: Ink = Ink.PLAIN


Picture = tuple[tuple[Span, ...], ...]
"""Lines of spans, at most 7 lines of 44 cells, which must make sense without colour."""


@dataclass(frozen=True)
class Observation:
    text: str
    """All that the player needs for this turn."""
    brief: str
    """One line, which stands for this turn in later prompts."""
    picture: Picture = ()
    """For people. It shows nothing that `text` and the rules do not say."""


@dataclass(frozen=True)
class Example:
    observation: Observation
    outcome: str
    """One line, such as "right action: jump (the condition holds)"."""


@dataclass(frozen=True)
class Probe:
    """A sentence that states the hidden rule, with slots for the player to fill."""

    template: str
    """One line with each slot once, and words between slots: "If {attribute} is {value} then {action}."."""
    slots: Mapping[str, tuple[str, ...]]
    """The values that each slot can take."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """Other spellings of single words, such as {"color": "colour"}."""
    depends_on: Mapping[str, tuple[str, Mapping[str, tuple[str, ...]]]] = field(default_factory=dict)
    """For a slot that depends on another: that slot, and the values that go with each of its own."""

    def offered(self, slot: str, guess: Rule) -> tuple[str, ...]:
        """List the values that a person may choose for a slot, given their other choices."""
        other, values = self.depends_on.get(slot, ("", {}))
        return values.get(guess.get(other, ""), self.slots[slot])

    def state(self, rule: Rule) -> str:
        return self.template.format_map(rule)

    def read(self, answer: str) -> dict[str, str]:
        """Return the slots that the answer's last statement fills with exactly one value."""
        return READERS[LATEST_READER].read_slots(answer, self.template, self.slots, self.synonyms) or {}

    def score(self, answer: str, rule: Rule) -> float | None:
        """Return the percentage of slots that match `rule`, or None if the answer states no rule."""
        return _score(self, READERS[LATEST_READER], answer, rule)


def _score(probe: Probe, reader: Reader, answer: str, rule: Rule) -> float | None:
    filled = reader.read_slots(answer, probe.template, probe.slots, probe.synonyms)
    if filled is None:
        return None
    return 100 * sum(filled.get(slot) == rule[slot] for slot in probe.slots) / len(probe.slots)


def score_probe(probe: Probe, reader: Reader, answer: str, rule: Rule) -> float | None:
    """Score as one version of the reader does, unless the task scores its probe in its own way."""
    if type(probe).score is Probe.score:
        return _score(probe, reader, answer, rule)
    return probe.score(answer, rule)


class Game(Protocol):
    """One play of a task. The seed and the actions taken fix everything that it shows."""

    @property
    def rules(self) -> str:
        """How to play, for the system message. It does not give the hidden rule away."""

    @property
    def actions(self) -> Sequence[str]:
        """The actions on offer in every turn, as lower-case names such as `go_left`."""

    @property
    def examples(self) -> Sequence[Example]: ...

    @property
    def probe(self) -> Probe: ...

    @property
    def hidden_rule(self) -> Rule: ...

    def observe(self) -> Observation:
        """Show the current turn, and change nothing."""

    def right_actions(self) -> Sequence[str]:
        """Return the actions that are right in the current turn: at least one, and never all."""

    def act(self, action: str) -> str:
        """Move to the next turn, and give one line of feedback. The engine adds right or wrong."""


@runtime_checkable
class Identifiable(Protocol):
    """Optional for a game: needed by `plan identify` and for the ideal observer's rate in pilots."""

    def open_rules(self) -> Sequence[Rule]:
        """List the rules that fit the examples and all feedback so far."""


class Task(Protocol):
    """The class that an entry point in the group `squidtui.tasks` names. It is built with no arguments."""

    @property
    def title(self) -> str: ...

    def new_game(self, seed: int, difficulty: Difficulty, examples: Examples) -> Game: ...
