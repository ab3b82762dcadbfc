"""The planner, beside the results that it follows from."""

from collections.abc import Iterator

from textual.app import ComposeResult

from squidtui.ui.tabs.base import AnalysisTab
from squidtui.ui.tabs.subject import Subject
from squidtui.ui.widgets.planner import Planner


class PlanTab(AnalysisTab[None]):
    LABEL = "Plan"
    needs_sessions = False
    of_one_group = False

    def compose(self) -> ComposeResult:
        yield Planner()

    def prepare(self, subject: Subject) -> Iterator[None]:
        """Take nothing from the data: a pilot's own hazard ratio is too noisy to plan on."""
        return iter(())
