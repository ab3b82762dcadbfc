"""The results of the human pilot."""

from textual.app import ComposeResult

from squidtui.studies.rule_finding import sections
from squidtui.ui.page import Page
from squidtui.ui.widgets.prose import Prose, ProseBlock
from squidtui.ui.words import HEADING

_WIDTH = 74


class PilotResultsScreen(Page):
    TITLE = "Pilot results"
    CSS_PATH = "pilot_results.tcss"
    HELP = """
    How often people state the hidden rule from its examples alone, at each level and for each kind of
    example. `squidtui pilot` prints the same, and `squidtui export` writes every answer.
    """

    def body(self) -> ComposeResult:
        yield Prose([ProseBlock("Reading the answers…")]).add_class("panel")

    def on_mount(self) -> None:
        self.start(self._load)

    async def _load(self) -> None:
        cells = await self.app.database.read(sections.stored_results) or []
        rows = sections.results(cells, _WIDTH).split("\n")
        underlined = [set(row) == {"-"} for row in [*rows[1:], ""]]
        blocks = [
            ProseBlock(row, HEADING * title)
            for row, title in zip(rows, underlined, strict=True)
            if set(row) != {"-"}
        ]
        self.query_one(Prose).show(blocks)
