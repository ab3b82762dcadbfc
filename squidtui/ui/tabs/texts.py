"""The tabs that show a result's blocks."""

from collections.abc import Iterable, Iterator

from textual.content import Content

from squidtui.report.blocks import Block, Paragraph, Tone
from squidtui.report.sections import comparison, group, tables
from squidtui.ui.tabs.base import BlocksTab, TextTab
from squidtui.ui.tabs.subject import Subject
from squidtui.ui.widgets.blocks import render

_ALONE = "A comparison needs two groups with sessions. Add a model, a task or a difficulty to the grid."
_REGISTERED = "A registered run has no pilot verdict: its design was settled before it began."
_PILOT = "This tab judges whether the design is fit for a full run. What the model did is under Answer."


class HypothesesTab(BlocksTab):
    LABEL = "Hypotheses"

    def blocks(self, subject: Subject) -> Iterable[Block]:
        return tables.hypothesis_findings(subject.results)


class PilotTab(BlocksTab):
    LABEL = "Pilot"

    def blocks(self, subject: Subject) -> Iterable[Block]:
        blocks: list[Block] = [
            *tables.verdict_line(subject.results),
            *tables.verdict_criteria(subject.results),
        ]
        return [Paragraph(_PILOT, Tone.NOTE), *(blocks or [Paragraph(_REGISTERED)])]


class ComparisonTab(BlocksTab):
    LABEL = "Models"
    needs_sessions = False
    of_one_group = False

    def blocks(self, subject: Subject) -> Iterable[Block]:
        return [*comparison.section(subject.findings.all_results)] or [Paragraph(_ALONE)]


class FitsTab(TextTab):
    LABEL = "Fits"

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        parts = (group.answer_section, group.detail_section)
        return render((part(subject.results, group.Output.APP) for part in parts), width=80)
