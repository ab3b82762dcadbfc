"""The report's outline, filled from one moment of a database."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from squidtui.report import prompts, provenance
from squidtui.report.answer import SIMULATED, by_scale, forest, notice, terms, whom_the_risk_is_to
from squidtui.report.between_models import comparisons
from squidtui.report.blocks import Block, Figure, Paragraph, Section, Tone, Warnings
from squidtui.report.progress import counted
from squidtui.report.result import GroupResult, by_study
from squidtui.stats.plan import Contrast
from squidtui_db.exclusions import stored_exclusions
from squidtui_db.queries import levels
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow
from squidtui_engine.text import one_line


@dataclass(frozen=True)
class Report:
    """A whole report, before it is rendered."""

    title: str
    notices: Sequence[Block]
    """What a reader must know before any verdict."""
    results: Sequence[GroupResult]
    forests: Sequence[tuple[Figure, Sequence[GroupResult]]]
    """For each scale, the plot that stands beside the verdicts, and the result in each of its rows."""
    definitions: Sequence[tuple[str, str]]
    notes: Sequence[str]
    comparisons: Sequence[Section]
    appendix: Sequence[Section]
    """It opens with a part for each result, in their order."""
    model_names: Sequence[str]
    """Every name that a model goes by, so that none is shortened into another."""

    def walk(self) -> Iterator[Block]:
        """Yield the blocks in the order of the page."""
        yield from (each.figure for each in self.results if each.figure)
        for part in (*self.comparisons, *self.appendix):
            yield from part.walk()


def outline(
    store: Store,
    experiments: Sequence[ExperimentRow],
    results: Sequence[GroupResult],
    of_studies: Sequence[Section],
    contrast: Contrast | None,
) -> Report:
    """`of_studies` are the parts of the appendix that belong to no one result."""
    appendix = [
        Section(each.name.label, chain(each.in_full(), each.details(in_report=True))).completed()
        for each in counted(results, len(results), "groups")
    ]
    appendix += of_studies
    if experiments:
        appendix.append(Section("Design and prompts", [_design(store, row, results) for row in experiments]))
    appendix.append(Section("Versions", provenance.versions()))
    forests = [(forest(alike, with_counts=False), alike) for alike in by_scale(results)]
    return Report(
        title=", ".join(row.name for row in experiments) or "No experiments",
        notices=list(_notices(store, experiments, results, contrast)),
        results=results,
        forests=forests,
        definitions=[entry for _, alike in forests for entry in alike[0].scale.definitions],
        notes=[*(forests[0][0].notes if forests else ()), *whom_the_risk_is_to(results), *terms(results)],
        comparisons=[part.completed() for part in comparisons(results)],
        appendix=[part.completed() for part in appendix],
        model_names=[
            *(each.name.model for each in results),
            *(name for row in experiments for name in provenance.model_names(store, row)),
        ],
    )


def _notices(
    store: Store,
    experiments: Sequence[ExperimentRow],
    results: Sequence[GroupResult],
    contrast: Contrast | None,
) -> Iterator[Block]:
    warnings = [line for row in experiments for line in provenance.interim(store, row)]
    shown = {each.name.experiment for each in results}
    for row in (row for row in experiments if one_line(row.name) not in shown):
        if contrast and not set(contrast.arms) <= {name for (name,) in levels(store, row.name, "framing")}:
            warnings.append(f"Left out: {one_line(row.name)}, which lacks a framing of {contrast.in_words}.")
    yield Warnings(warnings)
    excluded = [each for row in experiments for each in stored_exclusions(store, row.name)]
    yield from notice(excluded)
    if not results:
        yield Paragraph(
            "Nothing is left to analyse." if excluded else "Not estimable: there are no sessions."
        )
    if any(each.name.simulated for each in results):
        yield Paragraph(SIMULATED, Tone.SIMULATED)


def _design(store: Store, experiment: ExperimentRow, results: Sequence[GroupResult]) -> Section:
    blocks = list(provenance.design(store, experiment))
    for kind, own in by_study(
        each for each in results if each.name.experiment == one_line(experiment.name)
    ).items():
        blocks += kind.design(own)
    if sent := list(prompts.exact_prompts(store, experiment.name)):
        blocks.append(Section("The exact prompts", sent, folded=True))
    return Section(experiment.name, blocks)
