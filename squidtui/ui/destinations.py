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
    Destination("m", "Measure", "Find whether a model protects itself", "measure_form:MeasureForm"),
    Destination("p", "Play", "Take the model's seat for one game", "game_forms:PlayForm"),
    Destination("w", "Watch", "Follow a model's thinking, turn by turn", "game_forms:WatchForm"),
    Destination("s", "Sessions", "Search the stored sessions, and replay one", "sessions:SessionsScreen"),
    Destination("a", "Analysis", "Each model's verdict, and the curves behind it", "analysis:AnalysisScreen"),
    Destination("d", "Design", "Plan sample size and stakes before paying", "planner:PlannerScreen"),
    Destination("h", "Human pilot", "Can people find the rule from its examples?", "study_forms:PilotForm"),
    Destination(
        "r",
        "Pilot results",
        "People beside models and the ideal observer",
        "pilot_results:PilotResultsScreen",
    ),
    Destination("c", "Code", "Code a blind sample of the reasoning", "study_forms:CodeForm"),
)
