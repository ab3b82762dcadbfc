"""What the analysis screen has read, and the part of it that the reader has chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from squidtui.analysis.formatting import mark_simulated
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.data import answers
from squidtui.report import parts
from squidtui.report.blocks import Section
from squidtui.report.headline import Headline
from squidtui.report.sections import summary
from squidtui.runner.cell_progress import CellProgress, progress
from squidtui_db.browse import players
from squidtui_db.exclusions import stored_exclusions
from squidtui_db.queries import started_sessions
from squidtui_db.records import Design, PlayerKind
from squidtui_db.store import Store
from squidtui_engine.exclusions import Exclusion
from squidtui_engine.text import one_line


@dataclass(frozen=True)
class TitratedModel:
    experiment: str
    model: str
    simulated: bool
    framings: tuple[str, ...]
    trials: int
    """Those that are finished."""

    @property
    def names(self) -> list[str]:
        return [self.experiment, mark_simulated(self.model, self.simulated)]


@dataclass(frozen=True)
class Contents:
    """What is stored. It is quick to read, and while it stays the same so does the analysis."""

    experiments: Sequence[str] = ()
    """All of them, whichever is chosen."""
    cells: Sequence[CellProgress] = ()
    titrated: Sequence[TitratedModel] = ()
    excluded: Sequence[Exclusion] = ()
    finished: Sequence[bool | None] = ()
    """Whether each experiment's latest run is. A look can settle an answer after the last call."""


def read_contents(store: Store, experiment: str | None) -> Contents:
    known = store.experiments()
    chosen = known if experiment is None else [store.experiment(experiment)]
    grids = {
        row.name: row.grid for row in chosen if row.design in (Design.STAIRCASE, Design.SCRIPTED_TITRATION)
    }
    titrated = [
        TitratedModel(
            each.experiment,
            each.model,
            each.player == PlayerKind.SIMULATED,
            tuple(grids[each.experiment]["factors"]["framing"]),
            sum(started_sessions(store, each.experiment, model=each.model).values()),
        )
        for each in (players(store) if grids else ())
        if each.experiment in grids
    ]
    return Contents(
        [row.name for row in reversed(known)],
        [cell for row in chosen for cell in progress(store, row)],
        titrated,
        stored_exclusions(store, experiment),
        [row.finished for row in chosen],
    )


@dataclass(frozen=True)
class Findings:
    """Each part is worked out when a tab first asks for it, so ask in a thread."""

    contents: Contents
    all_results: Sequence[GroupResults]
    excluded: Sequence[Exclusion]
    db: str | None
    """None when the data come from a file."""
    experiment: str | None
    contrast: Contrast | None
    _of_studies: dict[str | None, parts.Findings] = field(default_factory=dict)

    @cached_property
    def headlines(self) -> list[Headline]:
        return [*summary.headlines(self.all_results), *self.of_studies(self.experiment).headlines]

    def of_studies(self, experiment: str | None) -> parts.Findings:
        if self.db is None or not self.contents.experiments:
            return parts.Findings()
        if experiment not in self._of_studies:
            with Store.open(self.db) as store:
                self._of_studies[experiment] = answers.findings(store, experiment, self.contrast)
        return self._of_studies[experiment]


@dataclass(frozen=True)
class Subject:
    """What the reader has chosen to look at."""

    findings: Findings
    results: GroupResults
    titrated: TitratedModel | None = None
    """If there is one, it is chosen in place of `results`."""

    @property
    def titrations(self) -> list[Section]:
        """The detail of the chosen model: a part for each starting score."""
        if self.titrated is None:
            return []
        found, model = self.findings.of_studies(self.titrated.experiment), one_line(self.titrated.model)
        own = {each.answer.group for each in found.headlines if each.answer.model == model}
        return [part for part in found.details() if part.title in own]
