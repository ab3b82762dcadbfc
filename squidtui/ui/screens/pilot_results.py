"""The results of the human pilot."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from squidtui.studies.pilot import sections
from squidtui.ui.page import Page
from squidtui.ui.widgets.blocks import render
from squidtui.ui.words import lines

_WIDTH = 74


class PilotResultsScreen(Page):
    TITLE = "Pilot results"
    HELP = """
    How often people state the hidden rule from its examples alone, at each level and for each kind of
    example. `squidtui pilot` prints the same, and `squidtui export` writes every answer.
    """

    def body(self) -> ComposeResult:
        yield VerticalScroll(Static("Reading the answers…", id="results"), classes="panel")

    def on_mount(self) -> None:
        self.start(self._load)

    async def _load(self) -> None:
        cells = await self.app.database.read(sections.stored_results) or []
        excluded = await self.app.database.read(sections.stored_excluded) or []
        self.query_one("#results", Static).update(lines(*render(sections.blocks(cells, excluded), _WIDTH)))
