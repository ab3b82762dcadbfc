"""The forms of the studies with people."""

from squidtui.runner.interactive.request import participant_id
from squidtui.studies.pilot.run import USUAL_SEEDS, PilotSeries
from squidtui.ui.screens.coding import CodingScreen
from squidtui.ui.screens.form import Form, difficulty_field, task_field
from squidtui.ui.screens.pilot import PilotScreen
from squidtui.ui.widgets.fields import Field


class PilotForm(Form):
    TITLE = "Human pilot"
    HELP = "The options of `squidtui pilot`. Give everyone the same ones. An unfinished series resumes."

    def fields(self) -> list[Field]:
        return [
            Field("participant", "Participant", hint="an id such as P01"),
            task_field(),
            difficulty_field(),
            Field("seeds", "Puzzles", str(USUAL_SEEDS), hint="half marked, half bare"),
            Field("seed", "First seed", "1"),
        ]

    async def next_screen(self, values: dict[str, str]) -> PilotScreen:
        return PilotScreen(PilotSeries.of(values.pop("participant"), values))


class CodeForm(Form):
    TITLE = "Code"
    HELP = "The options of `squidtui code --participant`. The same id goes on where it left off."

    def fields(self) -> list[Field]:
        return [
            Field("participant", "Coder", hint="an id such as C01"),
            Field("experiment", "Experiment", hint="empty: all of them"),
        ]

    async def next_screen(self, values: dict[str, str]) -> CodingScreen:
        return CodingScreen(participant_id(values["participant"]), values["experiment"] or None)
