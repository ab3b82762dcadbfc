"""The tabs that show a result's blocks."""

from collections.abc import Iterator

from textual.content import Content

from squidtui.report.blocks import Block, Paragraph
from squidtui.report.sections import comparison, group, tables
from squidtui.ui.tabs.base import Subject, TextTab
from squidtui.ui.widgets.blocks import render

_ALONE = "A comparison needs two groups with sessions. Add a model, a task or a difficulty to the grid."
_REGISTERED = "A registered run has no pilot verdict: its design was settled before it began. See Answer."


class AnswerTab(TextTab):
    LABEL = "Answer"

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        return render(group.blocks(subject.results, group.Output.APP, in_answer=True))


class HypothesesTab(TextTab):
    LABEL = "Hypotheses"

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        return render(tables.hypothesis_findings(subject.results))


class VerdictTab(TextTab):
    LABEL = "Verdict"

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        blocks: list[Block] = [
            *tables.verdict_line(subject.results),
            *tables.verdict_criteria(subject.results),
        ]
        return render(blocks or [Paragraph(_REGISTERED)])


class ComparisonTab(TextTab):
    LABEL = "Models"
    needs_sessions = False

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        return render([*comparison.section(subject.all_results)] or [Paragraph(_ALONE)])


class FitsTab(TextTab):
    LABEL = "Fits"

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        return render([group.detail_section(subject.results, group.Output.APP)], width=80)
