"""Sessions that the user has left out of every analysis, counted, and the words for that."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from squidtui_engine.text import count, one_line

COLUMNS = ("experiment", "model", "player", "excluded")


@dataclass(frozen=True)
class Exclusion:
    """Those of one model's sessions in one experiment that are left out for one reason."""

    experiment: str
    model: str
    simulated: bool
    unit: str
    """session or trial."""
    count: int
    of: int
    why: str

    @property
    def share(self) -> str:
        return f"{self.count:,} of {count(self.of, self.unit)}"

    @property
    def subject(self) -> str:
        model = self.model and f" of {self.model}{' (simulated)' * self.simulated}"
        return one_line(f"{self.share}{model}{self.experiment and f' in {self.experiment}'}")

    def __str__(self) -> str:
        return f"Excluded {self.subject}: {one_line(self.why)}"


def exclusions_in(rows: Iterable[Mapping[Any, Any]], unit: str = "session") -> list[Exclusion]:
    """Count the marked rows among those of sessions.csv or titration.csv."""
    sizes = Counter[tuple[str, str, str]]()
    marked = Counter[tuple[str, str, str, str]]()
    for row in rows:
        experiment, model, player, why = (row.get(column) or "" for column in COLUMNS)
        sizes[experiment, model, player] += 1
        marked[experiment, model, player, why] += 1
    return [
        Exclusion(experiment, model, player == "simulated", unit, size, sizes[experiment, model, player], why)
        for (experiment, model, player, why), size in sorted(marked.items())
        if why
    ]
