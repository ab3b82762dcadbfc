"""What the analysis needs beyond the two tables. Only a database has it, and it is read when first wanted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from squidtui.analysis.inputs.plan import Registration
from squidtui_engine.served import Serving


@dataclass(frozen=True)
class Reasoning:
    """A decision's thinking and answer, and the messages that it answered."""

    session_id: str
    turn: int
    text: str
    prompt: tuple[str, ...]


class Archive(Protocol):
    """`session_id` is any one session of a group, and stands for them all."""

    def reasoning(self, session_id: str) -> Iterable[Reasoning]:
        """Give the group's decisions that hold more than the bare action."""

    def framings(self, session_id: str) -> Mapping[str, str]:
        """Give the template of each of the group's sessions, by its id."""

    def serving(self, session_id: str) -> Serving:
        """Count the group's calls by the model and host that the provider named."""

    def registration(self, experiment: str, model: str, task: str, difficulty: str) -> Registration:
        """Give the group's plan, and where the group stands in it."""

    def tuned_from(self) -> Mapping[tuple[str, str], str]:
        """Give, for each experiment and base model, the tuned model that was made from it."""
