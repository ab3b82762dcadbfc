"""Where the home screen and the command palette lead. A new screen needs one entry here."""

from dataclasses import dataclass
from importlib import import_module

from textual.screen import Screen


@dataclass(frozen=True)
class Destination:
    key: str
    title: str
    summary: str
    opens: str
    """`module:name` in `screens`, of something that gives a screen when called with no arguments."""

    def screen(self) -> Screen[None]:
        """Import it now, so that no screen pays for another's libraries."""
        module, name = self.opens.split(":")
        screen: Screen[None] = getattr(import_module(f"squidtui.ui.screens.{module}"), name)()
        return screen


DESTINATIONS = (Destination("p", "Play", "Take the model's seat for one game", "options:PlayForm"),)
