"""What a study gives to export, verify, merge and the report, none of which knows it by name."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from squidtui.report.parts import ReportParts
from squidtui_db.accounts import Account
from squidtui_db.merge import Merger
from squidtui_db.store import Store
from squidtui_db.tables import Table

if TYPE_CHECKING:
    from squidtui.analysis.inputs.contrast import Contrast


@dataclass(frozen=True)
class ExportFile:
    name: str
    rows: Iterable[Mapping[str, object]]
    columns: Sequence[str] | None = None
    """Of a CSV file. Without them, each row is a line of JSON."""


@dataclass
class Verification:
    counts: dict[str, int] = field(default_factory=dict)
    """What was checked, by a plural noun."""
    problems: list[str] = field(default_factory=list)
    read_differently: list[str] = field(default_factory=list)
    """Calls that are stored rightly, but that the latest reader would read in another way."""


class Study:
    """Override what the study has. `experiment` is the one that the user named, or None for all."""

    tables: Sequence[Table] = ()
    """Its own, each after those that it refers to."""

    def export(self, store: Store, experiment: str | None) -> Iterable[ExportFile]:
        return ()

    def verify(self, store: Store, experiment: str | None) -> Verification:
        return Verification()

    def accounts(self, store: Store) -> list[Account]:
        """List those that pay for its calls, other than experiments."""
        return []

    def merge(self, merger: Merger) -> None:
        for table in self.tables:
            merger.copy_table(table)

    def report(self, store: Store, experiment: str | None, contrast: "Contrast | None") -> ReportParts:
        """Import the analysis here, so that export, verify and merge do not wait for it."""
        return ReportParts()
