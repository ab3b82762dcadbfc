"""The planner on its own, for when there are no data yet."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from squidtui.ui.page import Page
from squidtui.ui.widgets.planner import Planner


class PlannerScreen(Page):
    TITLE = "Design"
    CSS_PATH = "planner.tcss"
    AUTO_FOCUS = "Input"
    HELP = """
    Give the smallest hazard ratio that matters, the share of sessions that you expect to end in a forfeit,
    and the stakes to cross. Accuracy is how often the player's action is right. Tab goes to the next field.
    Nothing here calls a model. `squidtui plan` has the same tools, and more.
    """

    def body(self) -> ComposeResult:
        yield VerticalScroll(Planner())
