"""The report's outline, filled from one moment of a database."""

from collections.abc import Sequence

from squidtui.analysis.group_results import GroupResults
from squidtui.report.blocks import Block, Paragraph, Section, Warnings
from squidtui.report.parts import ReportParts
from squidtui.report.sections import answer, comparison, excerpts, group, provenance, tables
from squidtui.report.sections.excluded import notice
from squidtui_db.exclusions import stored_exclusions
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow
from squidtui_engine.text import one_line


def outline(
    store: Store,
    experiments: Sequence[ExperimentRow],
    all_results: Sequence[GroupResults],
    studies: Sequence[ReportParts],
) -> Section:
    played = [results for results in all_results if not results.group.sessions.empty]
    warnings = [warning for row in experiments for warning in provenance.interim(store, row)]
    for what, error in (study.left_out for study in studies if study.left_out):
        if not played:
            raise error
        warnings.append(f"Left out: {what}. {error}")
    answers: list[Block] = [
        group.answer_section(results, group.Output.HTML)
        for results in all_results
        if not results.group.is_empty
    ]
    answers += [block for study in studies for block in study.answer]
    excluded = [each for row in experiments for each in stored_exclusions(store, row.name)]
    answers = [*notice(excluded, not answers), *answers] or [answer.NO_SESSIONS]
    parts = [Section("Answer", [Warnings(warnings), *answers])]
    parts += comparison.section(all_results)
    for results in played:
        detail = group.blocks(results, group.Output.HTML, in_answer=False)
        samples = Section("Reasoning behind Zone A forfeits", excerpts.forfeits(store, results.group))
        parts.append(Section(results.group.label, [*detail, samples]))
    parts += [section for study in studies for section in study.sections]
    if designs := [_design(store, row, played) for row in experiments]:
        parts.append(Section("Design and prompts", [Paragraph(provenance.GAME), *designs]))
    parts.append(Section("Versions", provenance.versions()))
    return Section(", ".join(row.name for row in experiments) or "No experiments", parts).completed()


def _design(store: Store, experiment: ExperimentRow, played: Sequence[GroupResults]) -> Section:
    name = experiment.name
    framings = tables.framing_texts(*(each for each in played if each.group.experiment == one_line(name)))
    return Section(name, [*provenance.design(store, experiment), *framings, *excerpts.prompts(store, name)])
