"""The app: a stack of pages over one database."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar

from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from squidtui.ui import at_terminal, themes
from squidtui.ui.destinations import DESTINATIONS
from squidtui.ui.page import Page, PageStack
from squidtui.ui.screens.home import HomeScreen
from squidtui_engine.errors import InputError, suggest

FirstScreen = Callable[[], Screen[Any]]


class SquidApp(PageStack):
    TITLE = "squidtui"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+q,ctrl+c", "quit", "Quit", show=False, priority=True),
        Binding("ctrl+t", "switch_theme", "Dark or light", show=False),
    ]

    def __init__(self, db: str, first: FirstScreen) -> None:
        super().__init__(db)
        self._first = first
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        theme = os.environ.get("SQUIDTUI_THEME") or themes.DARK.name
        if theme not in self.available_themes:
            raise InputError(f"SQUIDTUI_THEME: no theme {theme!r}. {suggest(theme, self.available_themes)}")
        self.theme = theme

    def on_mount(self) -> None:
        self.push_screen(self._first())

    @property
    def pages(self) -> list[Page]:
        return [screen for screen in self.screen_stack if isinstance(screen, Page)]

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, Page):
            yield SystemCommand("Help", "What this screen shows, and its keys", screen.action_help)
        if not any(page.exclusive for page in self.pages):
            for place in DESTINATIONS:
                yield SystemCommand(place.title, place.summary, partial(self.visit, place))
        key_panel = (self.action_show_help_panel, self.action_hide_help_panel)  # Help lists the keys
        yield from (each for each in super().get_system_commands(screen) if each.callback not in key_panel)

    async def action_quit(self) -> None:
        if not any(page.hold_on(self.exit) for page in self.pages):
            self.exit()

    def action_switch_theme(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name


def create_app(db: str, first: FirstScreen | None = None) -> SquidApp:
    """Build the app on a first screen, by default the home screen."""
    return SquidApp(db, first or HomeScreen)


def launch(db: str, first: FirstScreen | None = None) -> str:
    """Run the app, and give its parting words. Raises the error that ended it."""
    if not at_terminal():
        raise InputError("This command opens a screen, so it needs a terminal. Run it without a pipe.")
    app = create_app(db, first)
    if error := asyncio.run(_run(app)):
        raise error
    if app.return_code:
        sys.exit(app.return_code)
    return app.farewell


class _Terminal:
    """Output that survives a closed window. Textual would stop writing, and then block on its full queue."""

    def __init__(self, stream: object) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> object:
        found = getattr(self._stream, name)
        if name not in ("write", "flush"):
            return found

        def forgiving(*text: str) -> None:
            with suppress(OSError):
                found(*text)

        return forgiving


async def _run(app: SquidApp) -> Exception | None:
    # A closed window or a `kill` quits as the key does, which first stores any call in flight.
    for name in ("SIGTERM", "SIGHUP", "SIGINT"):
        with suppress(AttributeError, NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(
                getattr(signal, name), app.call_next, app.action_quit
            )
    vars(sys)["__stderr__"] = _Terminal(sys.__stderr__)
    return await app.run_async()
