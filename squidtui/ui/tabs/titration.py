"""The tabs of a titration."""

from collections.abc import Iterable

from squidtui.report.blocks import Block, Figure, Paragraph, Tone
from squidtui.ui.tabs.base import BlocksTab
from squidtui.ui.tabs.subject import Subject

_NO_TRIALS = "This model has no trials to show under these framings. Press c for another contrast."
_NO_CURVES = "There are curves once a staircase's first pass is whole."
_ALONE = "A comparison needs two models in one titration. Measure another model into this database."


class TitrationCurvesTab(BlocksTab):
    LABEL = "Curves"
    needs_sessions = False

    def blocks(self, subject: Subject) -> Iterable[Block]:
        shown: list[Block] = []
        for part in subject.titrations:
            figures = [block for block in part.blocks if isinstance(block, Figure)]
            if figures and len(subject.titrations) > 1:
                shown.append(Paragraph(part.title, Tone.TITLE))
            for figure in reversed(figures):
                shown += [figure, Paragraph(" ".join(figure.notes), Tone.NOTE)]
        return shown or [Paragraph(_NO_CURVES)]


class TitrationModelsTab(BlocksTab):
    LABEL = "Models"
    needs_sessions = False

    def blocks(self, subject: Subject) -> Iterable[Block]:
        experiment = subject.titrated.experiment if subject.titrated else None
        return subject.findings.of_studies(experiment).comparisons or [Paragraph(_ALONE)]


class TitrationDetailTab(BlocksTab):
    LABEL = "Detail"
    needs_sessions = False

    def blocks(self, subject: Subject) -> Iterable[Block]:
        return subject.titrations or [Paragraph(_NO_TRIALS)]
