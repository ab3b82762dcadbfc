"""Every group of the experiment side by side."""

from collections.abc import Iterator

from textual.content import Content

from squidtui.analysis.findings.comparison import compare
from squidtui.report.sections import comparison
from squidtui.ui.tabs.base import Subject, TextTab
from squidtui.ui.words import HEADING, MUTED, literal_text

_WIDTH = 76  # an 80-column screen, less its margins and scroll bar
_ALONE = "A comparison needs two groups with sessions. Add a model, a task or a difficulty to the grid."


class ComparisonTab(TextTab):
    LABEL = "Models"
    needs_sessions = False

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        standings = compare(subject.all_results)
        if not standings:
            yield literal_text(_ALONE)
            return
        yield literal_text(comparison.TITLE, HEADING)
        yield literal_text(comparison.numbers(standings, _WIDTH) + "\n")
        yield from (literal_text(plot + "\n") for plot in comparison.plots(standings, _WIDTH))
        yield from (literal_text(note + "\n", MUTED) for note in comparison.notes(standings))
