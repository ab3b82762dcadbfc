"""The report's outline, filled from one moment of a database."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from squidtui.report import prompts, provenance
from squidtui.report.answer import (
    ONLY_WORDS,
    SIMULATED,
    by_scale,
    forest,
    notice,
    questions,
    terms,
    verdicts_table,
    whom_the_risk_is_to,
)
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
    questions: Sequence[str]
    verdicts: Section
    """The same as the plots, in tables for a paper."""
    closer_looks: Sequence[Section]
    """One for each result."""
    definitions: Sequence[tuple[str, str]]
    notes: Sequence[str]
    comparisons: Sequence[Section]
    appendix: Sequence[Section]
    """It opens with a part for each result, in their order."""
    model_names: Sequence[str]
    """Every name that a model goes by, so that none is shortened into another."""

    def walk(self) -> Iterator[Block]:
        """Yield the blocks in the order of the page."""
        yield from self.verdicts.walk()
        for result, closer_look in zip(self.results, self.closer_looks, strict=True):
            yield from chain(filter(None, [result.figure]), closer_look.walk())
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
    as_stored, results = results, [each for alike in by_scale(results) for each in alike]
    appendix = [
        Section(each.name.in_words, chain(each.in_full(), each.details(in_report=True))).completed()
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
        questions=[*questions(results), *whom_the_risk_is_to(results)],
        verdicts=Section(
            "The verdicts as a table",
            [verdicts_table(alike) for alike in by_scale([each for each in results if each.has_verdict])],
            folded=True,
        ),
        closer_looks=[Section("", each.closer_look()).completed() for each in results],
        definitions=[entry for _, alike in forests for entry in alike[0].scale.definitions],
        notes=[
            ONLY_WORDS,
            *(forests[0][0].notes if forests else ()),
            *terms(results),
        ],
        comparisons=[part.completed() for part in comparisons(as_stored)],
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
    if unfinished := [each.name.player for each in results if each.interim and not warnings]:
        warnings.append(f"Interim results: the run is unfinished for {', '.join(unfinished)}.")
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
    blocks += prompts.own_system_prompts(experiment)
    if sent := list(prompts.exact_prompts(store, experiment)):
        blocks.append(Section("Samples of the exact prompts", sent, folded=True))
    return Section(experiment.name, blocks)
