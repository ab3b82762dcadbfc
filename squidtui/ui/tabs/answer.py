"""Every model's verdict, as `squidtui analyze --format text` prints it."""

from squidtui.report.blocks import Block, Figure, Paragraph
from squidtui.report.sections import summary
from squidtui.report.sections.excluded import NOTHING_LEFT
from squidtui.ui.tabs.base import NO_DATA, BlocksTab
from squidtui.ui.tabs.subject import Subject

_MOST_ON_A_SCREEN = 3
_OTHER_FRAMINGS = "Nothing was played under these framings. Press c to choose another contrast."


class AnswerTab(BlocksTab):
    LABEL = "Answer"
    needs_sessions = False
    of_one_group = False

    def blocks(self, subject: Subject) -> list[Block]:
        findings = subject.findings
        if not (found := findings.headlines):
            other_framings = findings.contrast and findings.contents.titrated
            advice = NOTHING_LEFT if findings.excluded else _OTHER_FRAMINGS if other_framings else NO_DATA
            return [Paragraph(part) for part in advice.split("\n\n")]
        blocks = list(summary.blocks(found))
        if len(found) > _MOST_ON_A_SCREEN:  # the plot has a line for each, so it shows them all at once
            blocks.sort(key=lambda block: not isinstance(block, Figure))
        return blocks
