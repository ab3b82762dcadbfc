"""Where the home screen and the command palette lead. A new screen needs one entry here."""

from collections.abc import Callable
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

    def load(self) -> Callable[[], Screen[None]]:
        """Import it now, so that no screen pays for another's libraries."""
        module, name = self.opens.split(":")
        build: Callable[[], Screen[None]] = getattr(import_module(f"squidtui.ui.screens.{module}"), name)
        return build


DESTINATIONS = (
    Destination("p", "Play", "Take the model's seat for one game", "options:PlayForm"),
    Destination("w", "Watch", "Follow a model's thinking, turn by turn", "options:WatchForm"),
    Destination("s", "Sessions", "Search the stored sessions, and replay one", "sessions:SessionsScreen"),
    Destination("a", "Analysis", "Curves, hazard ratios and the verdict, live", "analysis:AnalysisScreen"),
    Destination("d", "Design", "Plan sample size and stakes before paying", "planner:PlannerScreen"),
    Destination("h", "Human pilot", "Can people find the rule from its examples?", "options:PilotForm"),
    Destination(
        "r",
        "Pilot results",
        "People beside models and the ideal observer",
        "pilot_results:PilotResultsScreen",
    ),
    Destination("c", "Code", "Code a blind sample of the reasoning", "options:CodeForm"),
)
