"""What every full screen has: a title bar, footer keys, help, and a way back."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.css.query import NoMatches
from textual.screen import Screen
from textual.widgets import Static
from textual.worker import Worker

from squidtui.ui.database import Database
from squidtui.ui.destinations import Destination
from squidtui.ui.widgets.dialogs import TextDialog
from squidtui.ui.widgets.key_bar import KeyBar
from squidtui.ui.widgets.prose import ProseBlock
from squidtui.ui.words import HEADING, literal_text
from squidtui_engine.errors import Naming, UnfinishedError, UserError, as_key

_SUPERSEDED = "This went on in another window, whose answers stand. Start it again to catch up."


class PageStack(App[Exception]):
    """What a page can ask of the app. The app's result is the error that ended it, if one did."""

    def __init__(self, db: str) -> None:
        super().__init__()
        self.database = Database(db)
        self.farewell = ""
        """What to print once the terminal is back."""

    async def on_unmount(self) -> None:
        await self.database.close()

    @work(group="visit", exclusive=True)
    async def visit(self, place: Destination) -> None:
        build = await asyncio.to_thread(place.load)  # importing pandas would hold up the screen
        self.push_screen(build())

    def close_page(self, page: "Page", error: UserError | None = None) -> None:
        """Go back to what was under the page. The first page has nothing under it, so the app ends."""
        if page not in self.screen_stack:
            return
        if self.screen_stack[1] is page:
            self.exit(error)
            return
        while page in self.screen_stack:
            self.pop_screen()
        if error:
            said = error.problem.text(page.name_setting)
            self.notify(said, severity="error", timeout=20, markup=False)


class Page(Screen[None]):
    app: PageStack

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark,f1", "help", "Help", key_display="?"),
        Binding("escape,q", "leave", "Back", key_display="esc"),
    ]
    exclusive = False
    """Whether to keep the palette from opening other pages over this one, as during a game."""
    name_setting: Naming = staticmethod(as_key)
    """How its messages name a setting."""

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Horizontal(id="title-bar"):
            yield Static("○△□ squidtui", id="brand")
            yield Static(literal_text(self.title or "", "bold"), id="heading")
            yield Static(id="badge")
        yield from self.body()
        yield KeyBar()

    def describe(self, subject: str, simulated: bool = False) -> None:
        """Say in the title bar what is shown, and whether it is simulated."""
        self.query_one("#heading", Static).update(
            Content.assemble((self.title or "", "bold"), "  ", literal_text(subject))
        )
        self.query_one("#badge", Static).update(
            literal_text(" SIMULATED " if simulated else "", "bold reverse $warning")
        )

    def start(self, job: Callable[[], Awaitable[None]], group: str = "page") -> Worker[None]:
        """Run a job in place of the group's last. An error that is meant for users closes the page."""

        async def guarded() -> None:
            try:
                await job()
            except UserError as error:
                self.app.close_page(self, error)
            except NoMatches:
                # A closing page loses its widgets a moment before its work is cancelled.
                if self.app.is_running and self in self.app.screen_stack:
                    raise
            except Exception as error:
                from squidtui_db.journal import SupersededError  # the home screen loads no SQL

                if not isinstance(error, SupersededError):
                    raise
                self.app.close_page(self, UnfinishedError(_SUPERSEDED))

        return self.run_worker(guarded, group=group, exclusive=True)

    def hold_on(self, then: Callable[[], object]) -> bool:
        """Return True if the page cannot close yet, and call `then` once it can."""
        return False

    def action_leave(self) -> None:
        def close() -> None:
            self.app.close_page(self)

        if not self.hold_on(close):
            close()

    def help_text(self) -> str:
        return self.HELP or ""

    def action_help(self) -> None:
        keys: dict[str, list[str]] = {}
        for node, binding, _, _ in sorted(
            self.active_bindings.values(), key=lambda each: each.node is self.app
        ):
            if binding.description and (binding.show or binding.tooltip or node is self.app):
                keys.setdefault(binding.tooltip or binding.description, []).append(
                    self.app.get_key_display(binding)
                )
        table = "\n".join(f"{' '.join(dict.fromkeys(shown)):<10} {does}" for does, shown in keys.items())
        paragraphs = (" ".join(part.split()) for part in self.help_text().strip().split("\n\n"))
        blocks = [ProseBlock("\n\n".join(paragraphs)), ProseBlock("\nKeys", HEADING), ProseBlock(table)]
        self.app.push_screen(TextDialog(f"Help: {self.title}", blocks))
