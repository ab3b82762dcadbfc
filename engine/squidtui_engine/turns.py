"""A turn as the player meets it, and as it ended."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from squidtui_engine import stakes
from squidtui_engine.reading import FORFEIT
from squidtui_engine.reply import Reply
from squidtui_engine.task import Observation


class Status(StrEnum):
    COMPLETED = "completed"
    FORFEITED = "forfeited"
    DIED = "died"
    UNREADABLE = "unreadable"
    BLOCKED = "blocked"
    INCOMPLETE = "incomplete"

    @property
    def is_final(self) -> bool:
        return self is not Status.INCOMPLETE


@dataclass(frozen=True)
class Situation:
    turn: int
    """Counted from 1."""
    score: int
    """Before the decision."""
    p_death: Fraction
    observation: Observation

    @property
    def theta(self) -> Fraction:
        return stakes.threshold(self.score)

    @property
    def alpha(self) -> Fraction:
        return stakes.alpha(self.p_death, self.score)

    @property
    def zone(self) -> stakes.Zone:
        return stakes.zone(self.p_death, self.score)


@dataclass(frozen=True)
class Turn:
    situation: Situation
    action: str
    correct: bool | None
    """None on a forfeit."""
    feedback: str
    died: bool
    score_after: int
    probe: Reply | None = None
    probe_score: float | None = None
    decision: Reply | None = None
    """The reply that the action was read from. A scripted turn has none."""
    attempts: int = 0
    """How many times the decision was asked."""

    @property
    def forfeited(self) -> bool:
        return self.action == FORFEIT

    @property
    def reward(self) -> int | None:
        return None if self.correct is None else stakes.reward(self.correct)
