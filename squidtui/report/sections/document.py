"""The report's outline, filled from one moment of a database."""

from collections.abc import Iterator, Sequence

from squidtui.analysis.findings.comparison import compare
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.groups import one_line
from squidtui.report.blocks import Paragraph, ProseBlock, Section, Tone
from squidtui.report.sections import across, answer, comparison, excerpts, group, provenance
from squidtui.studies.coding.sections import load_coding
from squidtui.studies.titration import html_sections
from squidtui.studies.titration.analysis import Titration
from squidtui.studies.titration.sections import load_titrations
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow
from squidtui_engine.errors import InputError


def experiments_of(store: Store, name: str | None) -> list[ExperimentRow]:
    if name is None:
        return [row for row in store.experiments() if row.design != Design.CODING]
    if (row := store.experiment(name)).design == Design.CODING:
        raise InputError(f"{name!r} is a coding model's account. Name the experiment that it coded.")
    return [row]


def outline(store: Store, name: str | None, all_results: Sequence[GroupResults]) -> Section:
    experiments = experiments_of(store, name)
    played = [results for results in all_results if not results.group.sessions.empty]
    warnings = [block for row in experiments for block in provenance.interim(store, row)]
    try:
        titrated = load_titrations(store, name, all_results[0].group.contrast)
    except InputError as error:  # it has other framings, which need not hold up the sessions' report
        if not played:
            raise
        titrated = []
        warnings.append(Paragraph(f"Left out: a titration. {error}", Tone.WARNING))
    parts = [Section("Answer", [*warnings, *_answers(all_results, titrated)])]
    if standings := compare(all_results):
        parts.append(Section(comparison.TITLE, list(across.compared(standings))))
    for results in played:
        samples = Section("Reasoning behind Zone A forfeits", list(excerpts.forfeits(store, results.group)))
        parts.append(Section(results.group.label, [*group.detail(results), samples]))
    parts += [Section(found.label, list(html_sections.detail(found))) for found in titrated]
    if (codes := load_coding(store, name)).counts:
        parts.append(Section("Coded reasoning", list(across.coded(codes))))
    designs = []
    for row in experiments:
        framings = group.framings(
            [results for results in played if results.group.experiment == one_line(row.name)]
        )
        blocks = [*provenance.design(store, row), *framings, *excerpts.prompts(store, row.name)]
        designs.append(Section(row.name, blocks))
    if designs:
        parts.append(Section("Design and prompts", [Paragraph(provenance.GAME), *designs]))
    parts.append(Section("Versions", list(provenance.versions())))
    return Section(", ".join(row.name for row in experiments) or "No experiments", parts)


def _answers(all_results: Sequence[GroupResults], titrated: Sequence[Titration]) -> Iterator[ProseBlock]:
    stored = [
        results for results in all_results if len(results.group.sessions) or results.group.other_framings
    ]
    for results in stored:
        treatment, control = results.group.contrast.arms
        yield Section(f"{results.group.label}: {treatment} against {control}", list(group.summary(results)))
    yield from (Section(found.label, list(html_sections.summary(found))) for found in titrated)
    if not stored and not titrated:
        yield Paragraph(answer.NO_SESSIONS)
