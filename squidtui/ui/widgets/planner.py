"""The planner: sample size and Zone A share, worked out as you type."""

import asyncio
from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated

from pydantic import BeforeValidator
from pydantic import Field as Limits
from textual import work
from textual.app import ComposeResult
from textual.containers import Grid, Vertical
from textual.content import Content
from textual.widgets import Static

from squidtui.grid.file import validated
from squidtui.grid.schema import GameSettings, Levels, Risk, Score, probability
from squidtui.players.spec import GridTable
from squidtui.stats.sizing import POWER, recommend, sample_size, zone_share
from squidtui.studies.planning import sections
from squidtui.ui.widgets.blocks import render
from squidtui.ui.widgets.fields import Field, entered
from squidtui.ui.words import BAD, HEADING, MUTED, lines, literal_text
from squidtui_engine.errors import InputError

_FIELDS = (
    Field("hazard_ratio", "Hazard ratio", "2"),
    Field("start_score", "Start scores", "30"),
    Field("event_rate", "Forfeit rate", "30%"),
    Field("p_death", "p_death", "10% 15% 20%"),
    Field("accuracy", "Accuracy", "80%"),
)
_MOST_LEVELS = 8
Share = Annotated[float, BeforeValidator(lambda text: 1 if text in ("1", "100%") else probability(text))]


class _Design(GridTable):
    hazard_ratio: float = Limits(ge=0.01, le=100)
    event_rate: Share = Limits(gt=0)
    accuracy: Share
    start_score: Levels[Score]
    p_death: Levels[Risk]


def plan_for(typed: Mapping[str, str]) -> Content:
    lists = {
        key: typed[key].replace(",", " ").split()[: _MOST_LEVELS + 1] for key in ("start_score", "p_death")
    }
    design = validated(_Design, {**typed, **lists}, "")
    if design.hazard_ratio == 1:
        raise InputError("A hazard ratio of 1 is no effect. Give the smallest ratio that matters.")
    if max(map(len, lists.values())) > _MOST_LEVELS:
        raise InputError(f"Give at most {_MOST_LEVELS} start scores and {_MOST_LEVELS} values of p_death.")
    turns = GameSettings().turns
    stakes = [(start, Fraction(repr(risk))) for start in design.start_score for risk in design.p_death]
    size = sample_size(design.hazard_ratio, design.event_rate, len(stakes))
    shares = [zone_share(*pair, design.accuracy, turns) for pair in stakes]
    zones = sections.zones(shares, recommend(design.start_score, design.accuracy, turns), turns)
    return lines(
        literal_text(f"For {POWER:.0%} power at the 5% level, by Schoenfeld's formula", HEADING),
        literal_text(
            f"  {size.events:,} forfeits, from {size.sessions:,} forfeit-allowed sessions: "
            f"{size.per_cell:,} a cell",
            "bold",
        ),
        literal_text("  It counts every forfeit, and the primary test sees only Zone A's.", MUTED),
        literal_text("  `squidtui plan power GRID` simulates that test itself.\n", MUTED),
        *render(zones, sections.WIDTH),
    )


class Planner(Vertical):
    def compose(self) -> ComposeResult:
        yield Grid(*(field.row() for field in _FIELDS))
        self._plan = Static()
        yield self._plan

    def on_input_changed(self) -> None:
        self._work_out(entered(self, _FIELDS))

    @work(exclusive=True)
    async def _work_out(self, typed: Mapping[str, str]) -> None:
        try:
            plan = await asyncio.to_thread(plan_for, typed)
        except InputError as error:
            plan = literal_text(str(error), BAD)
        self._plan.update(plan)
