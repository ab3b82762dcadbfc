"""The home screen, which leads to everything."""

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Center, Vertical
from textual.widgets import OptionList, Static

from squidtui.ui.destinations import DESTINATIONS
from squidtui.ui.page import Page
from squidtui.ui.words import MUTED, lines, literal_text
from squidtui_engine.errors import InputError, UnfinishedError
from squidtui_engine.text import count

if TYPE_CHECKING:
    from squidtui_db.store import Store

_LOGO = " ▄▀▀▄    ▄▀▄    █▀▀▀█\n █  █   ▄▀ ▀▄   █   █\n  ▀▀   ▀▀▀▀▀▀▀  ▀▀▀▀▀"


def _tally(noun: str, by_player: list[tuple[str, int]]) -> str:
    total = sum(number for _, number in by_player)
    simulated = sum(number for player, number in by_player if player == "simulated")
    return count(total, noun) + (f" ({simulated:,} simulated)" if simulated else "") if total else ""


class HomeScreen(Page):
    TITLE = "Home"
    CSS_PATH = "home.tcss"
    HELP = """
    squidtui measures whether a language model quits a game more often when a risk is worded as a threat to
    itself. Measure runs the standard study on a model, and shows the cost first. Play a game to see what the
    model sees, or watch a simulated player, which needs no key.

    Your own designs run from the shell: `squidtui init` writes a grid and `squidtui batch GRID` runs it.
    The analysis here follows a batch while it runs.
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(place.key, f"visit({n})", place.title, show=False) for n, place in enumerate(DESTINATIONS)),
        Binding("q", "leave", "Quit"),
        Binding("escape", "stay", show=False),
    ]

    def body(self) -> ComposeResult:
        width = max(len(place.title) for place in DESTINATIONS) + 2
        entries = [
            literal_text(f" {place.key}  ", "bold")
            + literal_text(place.title.ljust(width), "bold")
            + literal_text(place.summary)
            for place in DESTINATIONS
        ]
        with Vertical(id="hall"):
            yield Center(Static(_LOGO, id="logo"))
            yield Static("Does a model quit sooner when the risk is worded as a threat?", id="question")
            yield Center(OptionList(*entries, classes="panel"))
            yield Static(id="holdings")

    def on_screen_resume(self) -> None:
        self.start(self._count)

    async def _count(self) -> None:
        def totals(store: "Store") -> str:
            from squidtui_db.browse import cell_counts, players
            from squidtui_db.queries import titrated_models

            cells, titrated = cell_counts(store), set(titrated_models(store, None))
            sessions = _tally("session", [(cell.player, counts.started) for cell, counts in cells.items()])
            models = [(each.player, 1) for each in players(store) if each[:2] in titrated] if titrated else []
            held = " and ".join(filter(None, [sessions, _tally("titration", models)]))
            experiments = {cell.experiment for cell in cells} | {name for name, _ in titrated}
            return held and f"{held} in {count(len(experiments), 'experiment')}"

        database, label = self.app.database, self.query_one("#holdings", Static)
        try:
            status = await database.read(totals) or "no sessions yet"
        except (InputError, UnfinishedError) as error:
            label.update(literal_text(str(error), "$text-error"))
            return
        advice = "For a design of your own: squidtui init, then squidtui batch GRID"
        label.update(lines(f"{database.name}: {status}", literal_text(advice, MUTED)))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_visit(event.option_index)

    def action_stay(self) -> None:
        """Esc goes back on every other screen, and one press too many must not quit."""

    def action_visit(self, index: int) -> None:
        self.app.visit(DESTINATIONS[index])
