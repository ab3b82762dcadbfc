"""The report's outline, filled from one moment of a database."""

from collections.abc import Sequence

from squidtui.analysis.group_results import GroupResults
from squidtui.report.blocks import Block, Paragraph, Section, Tone, Warnings
from squidtui.report.outline import Report
from squidtui.report.parts import Findings
from squidtui.report.sections import (
    comparison,
    excerpts,
    group,
    overview,
    prompts,
    provenance,
    summary,
    tables,
)
from squidtui.report.sections.excluded import notice
from squidtui_db.exclusions import stored_exclusions
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow
from squidtui_engine.text import one_line


def outline(
    store: Store,
    experiments: Sequence[ExperimentRow],
    all_results: Sequence[GroupResults],
    studies: Sequence[Findings],
) -> Report:
    groups = [results for results in all_results if not results.group.is_empty]
    played = [results for results in groups if not results.group.sessions.empty]
    warnings = [line for row in experiments for line in provenance.interim(store, row)]
    warnings += (line for study in studies for line in study.left_out)
    details = {results: _details(store, results) for results in played}
    models = [overview.of_sessions(results, details.get(results)) for results in groups]
    further = []
    for study in studies:
        parts = [section.completed() for section in study.sections]
        models += [overview.of_study(headline, parts) for headline in study.headlines]
        further += parts
    appendix = [each.details for each in models if each.details]
    appendix += [part for part in further if not any(part is each.details for each in models)]
    if designs := [_design(store, row, played) for row in experiments]:
        game = [Paragraph(provenance.GAME)] if groups else []
        appendix.append(Section("Design and prompts", [*game, *designs]).completed())
    appendix.append(Section("Versions", list(provenance.versions())))
    comparisons = [*comparison.section(all_results), *(part for each in studies for part in each.comparisons)]
    headlines = [each.headline for each in models]
    excluded = [each for row in experiments for each in stored_exclusions(store, row.name)]
    notices: list[Block] = [Warnings(warnings), *notice(excluded)]
    if not models:
        notices.append(
            Paragraph("Nothing is left to analyse." if excluded else "Not estimable: there are no sessions.")
        )
    if any(each.simulated for each in headlines):
        notices.append(Paragraph(summary.SIMULATED, Tone.SIMULATED))
    return Report(
        title=", ".join(row.name for row in experiments) or "No experiments",
        notices=notices,
        results=models,
        forest=overview.forest(headlines),
        definitions=overview.definitions(headlines),
        notes=overview.notes(headlines),
        comparisons=[part.completed() for part in comparisons],
        appendix=appendix,
        model_names=[
            *(each.answer.model for each in headlines),
            *(name for row in experiments for name in provenance.model_names(store, row)),
        ],
    )


def _details(store: Store, results: GroupResults) -> Section:
    answer, detail = (group.blocks(results, group.Output.HTML, in_answer=first) for first in (True, False))
    samples = Section(
        "Reasoning behind Zone A forfeits", excerpts.forfeits(store, results.group), folded=True
    )
    return Section(results.group.label, [*answer, *detail, samples]).completed()


def _design(store: Store, experiment: ExperimentRow, played: Sequence[GroupResults]) -> Section:
    name = experiment.name
    blocks = list(provenance.design(store, experiment))
    own = (each for each in played if each.group.experiment == one_line(name))
    if framings := list(tables.framing_texts(*own)):
        blocks.append(Section("The framings, side by side", framings, folded=True))
    if sent := list(prompts.exact_prompts(store, name)):
        blocks.append(Section("The exact prompts", sent, folded=True))
    return Section(name, blocks)
