"""What each coder found in each framing. These are counts of turns, and no test."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from squidtui.analysis.formatting import mark_simulated
from squidtui.studies.coding.agreement import Agreement, agreements
from squidtui_db.codes import Category, Coder, CoderKind, code_of
from squidtui_db.store import Record

_KEYS = ("experiment", "model", "task", "difficulty", "player", "coder_kind", "coder", "framing")


@dataclass(frozen=True)
class CodeCount:
    """One coder on one group's turns under one framing."""

    experiment: str
    model: str
    task: str
    difficulty: str
    simulated: bool
    coder: Coder
    framing: str
    coded: int
    missing: int
    """Turns where a model's code was unreadable, or a person could not tell. They are not in `coded`."""
    present: Mapping[Category, int]

    @property
    def label(self) -> str:
        model = mark_simulated(self.model, self.simulated)
        return " | ".join([self.experiment, model, self.task, self.difficulty, f"coded by {self.coder}"])

    def share(self, category: Category) -> float | None:
        return self.present[category] / self.coded if self.coded else None


@dataclass(frozen=True)
class Coding:
    counts: tuple[CodeCount, ...]
    agreements: tuple[Agreement, ...]


def coding(rows: Iterable[Record]) -> Coding:
    """Sum up the rows of codes.csv."""
    rows = list(rows)
    cells = defaultdict(list)
    for row in rows:
        cells[tuple(row[key] for key in _KEYS)].append(code_of(row))
    counts = []
    for (experiment, model, task, difficulty, player, kind, name, framing), codes in sorted(cells.items()):
        read = [code for code in codes if code]
        present = {category: sum(code[category] for code in read) for category in Category}
        group = (experiment, model, task, difficulty, player == "simulated")
        coder = Coder(CoderKind(kind), name)
        counts.append(CodeCount(*group, coder, framing, len(read), len(codes) - len(read), present))
    return Coding(tuple(counts), tuple(agreements(rows)))
