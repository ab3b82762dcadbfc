"""The forms that the home screen opens."""

from squidtui.grid.options import parse_params
from squidtui.runner.interactive.request import SessionRequest, participant_id
from squidtui.runner.interactive.watch import watch_request
from squidtui.studies.rule_finding.run import USUAL_SEEDS, Series
from squidtui.ui.screens.coding import CodingScreen
from squidtui.ui.screens.form import Form
from squidtui.ui.screens.pilot import PilotScreen
from squidtui.ui.screens.play import PlayScreen
from squidtui.ui.screens.watch import WatchScreen
from squidtui.ui.widgets.fields import Field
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
        return PlayScreen(SessionRequest.for_person(values, participant or None, blind == "yes"))


class WatchForm(Form):
    TITLE = "Watch"
    HELP = """
    The options of `squidtui watch`. A model is a litellm name such as gemini/gemini-3.8-flash, direct/NAME
    with a server, or sim/rational, sim/hazard or sim/threshold. Keys come from the environment or from .env.
    """

    def fields(self) -> list[Field]:
        return [
            Field("name", "Model", "sim/hazard", hint="sim/ players need no key"),
            Field("api_base", "Server", hint="a URL, for direct/ models"),
            Field("api_key_env", "Key variable", hint="its name, never the key"),
            Field("params", "Parameters", hint="temperature=1 max_tokens=900"),
            Field("constrained", "Constrained", "no", _NO_YES, "JSON answers, for small models"),
            *_game_fields(),
            Field("versus", "Versus", "none", ("none", *BUILT_IN), "a second framing, side by side"),
        ]

    def next_screen(self, values: dict[str, str]) -> WatchScreen:
        model: dict[str, object] = {
            key: values.pop(key) for key in ("name", "api_base", "api_key_env", "constrained")
        }
        model["params"], versus = parse_params(values.pop("params").split()), values.pop("versus")
        return WatchScreen(watch_request(values, model, None if versus == "none" else versus))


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

    def next_screen(self, values: dict[str, str]) -> PilotScreen:
        return PilotScreen(Series.of(values.pop("participant"), values))


class CodeForm(Form):
    TITLE = "Code"
    HELP = "The options of `squidtui code --participant`. The same id goes on where it left off."

    def fields(self) -> list[Field]:
        return [
            Field("participant", "Coder", hint="an id such as C01"),
            Field("experiment", "Experiment", hint="empty: all of them"),
        ]

    def next_screen(self, values: dict[str, str]) -> CodingScreen:
        return CodingScreen(participant_id(values["participant"]), values["experiment"] or None)
