"""What a study gives to the rest of the program, which knows none of them by name."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from squidtui.stats.plan import Contrast
from squidtui_db.accounts import Account
from squidtui_db.merge import Merger
from squidtui_db.store import Store
from squidtui_db.tables import AccountRow, ExperimentRow, Table

if TYPE_CHECKING:
    from squidtui.report.blocks import Section
    from squidtui.report.result import GroupResult


@dataclass(frozen=True)
class ExportFile:
    name: str
    rows: Iterable[Mapping[str, object]]
    columns: Sequence[str] | None = None
    """With them the file is CSV. Without them, each row is a line of JSON."""
    always: bool = False
    """Whether to write it even with no rows."""


@dataclass
class Verification:
    counts: dict[str, int] = field(default_factory=dict)
    """What was checked, by a plural noun."""
    problems: list[str] = field(default_factory=list)
    read_differently: list[str] = field(default_factory=list)
    """Calls that are stored rightly, but that the latest reader would read in another way."""


class Advice(NamedTuple):
    """How to go on with a run whose own command was not stored, or why no command can."""

    command: str | None
    note: str
    """It says what to put for the words in capitals."""


@dataclass(frozen=True)
class RunState:
    """Where the work of one account stands."""

    calls: int
    cost_usd: float | None
    held_usd: float
    live: bool
    finished: bool | None
    command: str | None
    note: str | None


def run_state(
    store: Store, account: Account, row: AccountRow, calls: int, cost: float | None, advice: Advice | None
) -> RunState:
    held = round(max(row.committed_usd - (cost or 0), 0.0), 6)
    command, note = advice if advice and not (row.command and advice.command) else (row.command, None)
    return RunState(calls, cost, held, account.is_running(store), row.finished, command, note)


@dataclass(frozen=True)
class Holding:
    """One entry of `status`."""

    study: str
    name: str
    counts: Mapping[str, int]
    """Each key is a singular noun."""
    simulated: bool = False
    run: RunState | None = None


@dataclass(frozen=True)
class Query:
    """What the user wants analysed."""

    database: str
    experiment: str | None = None
    """None stands for all."""
    contrast: Contrast | None = None
    """It takes the place of each plan's. What lacks its framings is left out."""
    markers: Path | None = None

    @classmethod
    def of(
        cls,
        database: str,
        experiment: str | None,
        contrast: str | None,
        markers: str | os.PathLike[str] | None = None,
    ) -> Self:
        """Read the arguments as a user gives them."""
        arms = None if contrast is None else Contrast.parse(contrast)
        return cls(database, experiment, arms, None if markers is None else Path(markers))


class Study:
    """Override what the study has. `experiment` is the one that the user named, or None for all."""

    tables: Sequence[Table] = ()
    """Its own, each after those that it refers to."""

    def export(self, store: Store, experiment: str | None) -> Iterable[ExportFile]:
        return ()

    def verify(self, store: Store, experiment: str | None) -> Verification:
        return Verification()

    def status(self, store: Store) -> Iterable[Holding]:
        """Count what it holds, quickly."""
        return ()

    def how_to_continue(self, experiment: ExperimentRow) -> Advice | None:
        """Answer for an experiment of the kind that it runs."""
        return None

    def accounts(self, store: Store, experiment: str | None) -> list[Account]:
        """List those that pay for its calls, other than experiments."""
        return []

    def merge(self, merger: Merger) -> None:
        """With `merger.experiment`, a table with an `experiment` or a `session_id` gives only its rows."""
        for table in self.tables:
            merger.copy_table(table)

    def results(self, store: Store, query: Query) -> Sequence["GroupResult"]:
        """What it found of each model. Import the analysis in here, so that no other command waits for it."""
        return ()

    def appendix(self, store: Store, query: Query) -> Iterable["Section"]:
        """What the report should show of it, apart from its results."""
        return ()
