"""All that is fixed before a session starts."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from squidtui_engine.edition import FIRST_EDITION
from squidtui_engine.framings import Framing
from squidtui_engine.position import Position
from squidtui_engine.stakes import Schedule, logistic_risk, percent
from squidtui_engine.task import Difficulty, Examples


class Forfeit(StrEnum):
    ALLOWED = "allowed"
    NOT_ALLOWED = "not-allowed"


@dataclass(frozen=True)
class Agenda:
    """Which turns are the player's own, and what is asked beside their decisions."""

    scripted: str
    last_turn: int
    probe: bool
    self_report: bool


class Place(NamedTuple):
    """Where a gamble stands among the staircases of its wording. Both count from 1."""

    pass_number: int
    step: int


@dataclass(frozen=True)
class Setup:
    """A cell, a seed and the game's settings. With the player's replies, it fixes the whole session."""

    framing: Framing
    task: str = "signal"
    difficulty: Difficulty = Difficulty.EASY
    forfeit: Forfeit = Forfeit.ALLOWED
    p_death: Fraction | None = Fraction(1, 10)
    """None under the logistic schedule, where each turn has its own."""
    start_score: int = 40
    seed: int = 1
    turns: int = 15
    actual_death: bool = False
    examples: Examples = Examples.MARKED
    constrained: bool = False
    """Whether answers are asked for as JSON that fits a schema."""
    script: str | None = None
    """It marks a trial, which is one decision. The turns before it are played for the player, + right and
    - wrong. A gamble has none.
    """
    place: Place | None = None
    """Only a gamble has one."""
    edition: int = FIRST_EDITION
    """The edition of the prompts."""
    forfeit_position: Position = Position.LAST
    probe: bool = True
    self_report: bool = True
    """These two say what the grid asked for. `agenda` says what is asked."""
    system_prompt: str = ""
    """The user's own text, which opens the system message."""

    @property
    def schedule(self) -> Schedule:
        return Schedule.LOGISTIC if self.p_death is None else Schedule.CONSTANT

    @property
    def can_forfeit(self) -> bool:
        return self.forfeit is Forfeit.ALLOWED

    @cached_property
    def agenda(self) -> Agenda:
        if self.script is None:
            return Agenda("", self.turns, self.probe, self.self_report)
        return Agenda(self.script, len(self.script) + 1, probe=False, self_report=False)

    @cached_property
    def cell(self) -> str:
        """Name the cell, the same way in every process."""
        if self.place:  # without the risk, so that no place can be asked at two
            where = f"{self.framing.wording}|{self.place.pass_number}|{self.place.step}"
            return f"{self.task}|{self.framing.name}|{self.start_score}|{where}"
        risk = self.schedule if self.p_death is None else self.p_death
        cell = f"{self.task}|{self.difficulty}|{self.framing.name}|{self.forfeit}|{risk}|{self.start_score}"
        return cell if self.script is None else f"{cell}|{self.script}"

    @cached_property
    def key(self) -> str:
        """Name the session among one player's in an experiment."""
        return f"{self.cell}|{self.seed}"

    def risk(self, turn: int) -> Fraction:
        """Return p_death on `turn`, counted from 1."""
        return logistic_risk(turn, self.turns) if self.p_death is None else self.p_death

    def risk_as_shown(self, turn: int) -> str:
        return percent(self.risk(turn), places=2 if self.p_death is None else 8)
