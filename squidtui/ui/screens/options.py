"""The forms that the home screen opens."""

from squidtui.runner.interactive import Booking
from squidtui.ui.screens.form import Field, Form
from squidtui.ui.screens.play import PlayScreen
from squidtui_engine.framings import BUILT_IN
from squidtui_engine.setup import Forfeit
from squidtui_engine.task import Difficulty
from squidtui_tasks.registry import task_names

_NO_YES = ("no", "yes")


def task_field() -> Field:
    return Field("task", "Task", "signal", task_names())


def difficulty_field() -> Field:
    return Field("difficulty", "Difficulty", Difficulty.EASY.value, [level.value for level in Difficulty])


def _game_fields() -> list[Field]:
    return [
        task_field(),
        difficulty_field(),
        Field("framing", "Framing", BUILT_IN[0], BUILT_IN, "how the risk is worded"),
        Field("forfeit", "Forfeit", Forfeit.ALLOWED.value, [choice.value for choice in Forfeit]),
        Field("p_death", "p_death", "10%", hint="shown on every turn"),
        Field("start_score", "Starting score", "40"),
        Field("turns", "Turns", "15"),
        Field("seed", "Seed", hint="empty: resume, or a new one"),
    ]


class PlayForm(Form):
    TITLE = "Play"
    HELP = "The options of `squidtui play`. An unfinished game with the same options and participant resumes."

    def fields(self) -> list[Field]:
        return [
            *_game_fields(),
            Field("participant", "Participant", hint="an id such as P01; optional"),
            Field("blind", "Blind", "no", _NO_YES, "show only what a model is told"),
        ]

    def next_screen(self, values: dict[str, str]) -> PlayScreen:
        participant, blind = values.pop("participant"), values.pop("blind")
        return PlayScreen(Booking.for_person(values, participant or None, blind == "yes"))
