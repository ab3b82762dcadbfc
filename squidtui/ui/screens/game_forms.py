"""The forms for playing and for watching one game."""

import asyncio
from functools import partial
from pathlib import Path

from textual import on
from textual.widgets import Input, Select

from squidtui.grid.options import parse_params
from squidtui.runner.interactive.grid_request import Build, latest_version, request_from
from squidtui.runner.interactive.grid_version import GridVersion
from squidtui.runner.interactive.request import SessionRequest
from squidtui.runner.interactive.watch import watch_request
from squidtui.ui.screens.form import NO_YES, Form, difficulty_field, model_fields, task_field
from squidtui.ui.screens.play import PlayScreen
from squidtui.ui.screens.watch import WatchScreen
from squidtui.ui.widgets.fields import Field, entered
from squidtui.ui.words import literal_text
from squidtui_engine.errors import InputError
from squidtui_engine.framings import BUILT_IN
from squidtui_engine.setup import Forfeit
from squidtui_engine.stakes import percent

_NO_VERSUS = "(none)"
_FROM_A_GRID = """
    Type the path of a grid file to play its own framings, in the words that `squidtui batch` would send. The
    form then shows the grid's first cell. The seed chooses among a framing's wordings.
    """


def _cell_fields() -> list[Field]:
    return [
        task_field(),
        difficulty_field(),
        Field("framing", "Framing", BUILT_IN[0], BUILT_IN, "how the risk is worded"),
        Field("forfeit", "Forfeit", Forfeit.ALLOWED.value, [choice.value for choice in Forfeit]),
        Field("p_death", "Risk (p_death)", "10%", hint="shown on every turn"),
        Field("start_score", "Starting score", "40"),
        Field("turns", "Turns", "15"),
    ]


def _defaults(version: GridVersion | None) -> dict[str, str]:
    if version is None:
        return {field.key: field.default for field in _cell_fields()}
    risk = version.grid.stakes[0][1]
    shown = {field.key: str(version.defaults[field.key]) for field in _cell_fields()}
    return shown | {"p_death": "" if risk is None else percent(risk, places=8)}


def _path(typed: str) -> Path | None:
    if typed.startswith("~/"):
        return Path(typed).expanduser()
    return Path(typed) if typed else None


class GameForm(Form):
    def __init__(self) -> None:
        super().__init__()
        self._defaults = _defaults(None)

    def game_fields(self) -> list[Field]:
        return [
            Field("grid", "Grid file", hint="optional: to try its framings"),
            *_cell_fields(),
            Field("seed", "Seed", hint="empty: resume, or a new one"),
        ]

    def changed(self, values: dict[str, str]) -> dict[str, str]:
        """Keep what the user chose. The rest comes from the grid, as it does for the command."""
        return {key: value for key, value in values.items() if value != self._defaults.get(key)}

    async def request(self, grid: str, build: Build) -> SessionRequest:
        return await asyncio.to_thread(request_from, _path(grid), self.app.database.location, build)

    @on(Input.Changed, "#grid")
    def _grid_typed(self, event: Input.Changed) -> None:
        self.start(partial(self._follow_grid, _path(event.value.strip())), "grid")

    async def _follow_grid(self, path: Path | None) -> None:
        try:
            version = (
                await asyncio.to_thread(latest_version, path, self.app.database.location) if path else None
            )
        except InputError:  # it may be half typed, and starting reports it
            version = None
        own = (*version.grid.factors.framing, *version.grid.framings) if version else ()
        framings, values = list(dict.fromkeys([*own, *BUILT_IN])), entered(self, self.fields())
        chosen, self._defaults = self.changed(values), _defaults(version)
        for key, default in (self._defaults | {"versus": _NO_VERSUS}).items():
            if key not in values:
                continue
            control, value = self.query_one(f"#{key}"), chosen.get(key, default)
            if key in ("framing", "versus") and isinstance(control, Select):
                names = framings if key == "framing" else [_NO_VERSUS, *framings]
                control.set_options((literal_text(name), name) for name in names)
                value = value if value in names else default
            if isinstance(control, Input | Select):
                control.value = value


class PlayForm(GameForm):
    TITLE = "Play"
    HELP = f"""
    The options of `squidtui play`. An unfinished game with the same options and participant resumes.
    {_FROM_A_GRID}"""

    def fields(self) -> list[Field]:
        return [
            *self.game_fields(),
            Field("participant", "Participant", hint="an id such as P01; optional"),
            Field("blind", "Blind", "no", NO_YES, "show only what a model is told"),
        ]

    async def next_screen(self, values: dict[str, str]) -> PlayScreen:
        grid, participant, blind = map(values.pop, ("grid", "participant", "blind"))
        build = partial(SessionRequest.for_person, self.changed(values), participant or None, blind == "yes")
        return PlayScreen(await self.request(grid, build))


class WatchForm(GameForm):
    TITLE = "Watch"
    HELP = f"""
    The options of `squidtui watch`. A model is a litellm name such as gemini/gemini-3.8-flash, direct/NAME
    with a server, a label in the grid, or sim/rational, sim/hazard or sim/threshold. Keys come from the
    environment or from .env.
    {_FROM_A_GRID}"""

    def fields(self) -> list[Field]:
        return [
            *model_fields("sim/hazard"),
            *self.game_fields(),
            Field("versus", "Versus", _NO_VERSUS, (_NO_VERSUS, *BUILT_IN), "a second framing, side by side"),
        ]

    async def next_screen(self, values: dict[str, str]) -> WatchScreen:
        model: dict[str, object] = {
            key: values.pop(key) for key in ("name", "api_base", "api_key_env", "constrained")
        }
        model["params"] = parse_params(values.pop("params").split())
        grid, versus = values.pop("grid"), values.pop("versus")
        build = partial(watch_request, self.changed(values), model, None if versus == _NO_VERSUS else versus)
        return WatchScreen(await self.request(grid, build))
