"""The power of the primary test, from playing a grid many times through the real engine."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from squidtui.grid.schema import Grid
from squidtui.players.simulated import policy_of
from squidtui.players.spec import ModelSpec
from squidtui.runner.simulate import simulate
from squidtui.stats.inference import wilson
from squidtui.stats.plan import Contrast
from squidtui.studies.sessions.fits.table import GroupFits, fits_of
from squidtui.studies.sessions.groups import split
from squidtui_engine.errors import InputError
from squidtui_engine.setup import Forfeit

_RUNS_TO_JUDGE_BY = 10
_MOST_ON_TURN_ONE = 0.9


@dataclass(frozen=True)
class Power:
    replicates: int
    power: float
    power_low: float  # Wilson's 95% interval, for the simulation's own error
    power_high: float
    not_estimable: float  # these count as misses
    sessions: int  # with forfeit allowed, in each replicate
    forfeits: float
    zone_a_forfeits: float


def hazard_player(hazard_ratio: float, event_rate: float, accuracy: float, turns: int) -> ModelSpec:
    """Return the sim/hazard that forfeits `event_rate` of its sessions, over both framings."""
    from scipy.optimize import brentq

    def excess(hazard: float) -> float:
        return 1 - (math.exp(-hazard * turns) + math.exp(-hazard * hazard_ratio * turns)) / 2 - event_rate

    base = brentq(excess, 0, 50 / min(hazard_ratio, 1))
    params = {"base_hazard": base, "hazard_ratio": hazard_ratio, "accuracy": accuracy}
    return ModelSpec(name="sim/hazard", params=params)


def quits_more_under_threat(player: ModelSpec) -> bool:
    """Return the direction of the planted effect. With none, it is the direction of the hypothesis."""
    planted = policy_of(player).model_dump()
    return bool(planted.get("hazard_ratio", 1) >= 1 and planted.get("shift", 0) >= 0)


def primary_cells(grid: Grid) -> Grid:
    """Keep what one primary test sees: one group, two framings, and forfeit allowed.

    The framings become survival and neutral, because simulated players tell them apart by name.
    """
    factors = grid.factors
    kept = {
        "task": factors.task[:1],
        "difficulty": factors.difficulty[:1],
        "framing": Contrast().arms,
        "forfeit": (Forfeit.ALLOWED,),
    }
    return grid.model_copy(update={"factors": factors.model_copy(update=kept)})


def experiments(grid: Grid, player: ModelSpec, replicates: int) -> Iterator[GroupFits]:
    """Play the grid's primary cells again and again, each time on new seeds."""
    cells = primary_cells(grid)
    for replicate in range(replicates):
        sessions, turns = simulate(cells, player, replicate)
        yield from fits_of(split(pd.DataFrame(sessions), pd.DataFrame(turns), Contrast()))


def refusing_degenerate(played: Iterable[GroupFits]) -> Iterator[GroupFits]:
    """Pass the runs on, unless no number of sessions could give the test anything to compare."""
    sessions = on_turn_one = zone_a_turns = zone_a_forfeits = 0
    for count, results in enumerate(played, 1):
        turns = results.group.choices
        sessions += len(results.group.outcomes)
        on_turn_one += int(turns["event"][turns["turn"] == 1].sum())
        zone_a_turns += int((turns["alpha"] < 0).sum())
        zone_a_forfeits += int(turns["event"][turns["alpha"] < 0].sum())
        if count == _RUNS_TO_JUDGE_BY and not zone_a_turns:
            raise InputError(
                "At these stakes no simulated turn is in Zone A, which is all that the primary test sees. "
                "Lower factors.p_death or factors.start_score: squidtui plan zones GRID says how far."
            )
        if count == _RUNS_TO_JUDGE_BY and on_turn_one > _MOST_ON_TURN_ONE * sessions:
            raise InputError(
                f"{on_turn_one / sessions:.0%} of the simulated sessions were forfeited on turn 1, so the "
                "framings cannot be compared. Lower --event-rate, or simulate a player who quits less."
            )
        yield results
    if not zone_a_forfeits:
        raise InputError(
            "The simulated player never forfeited in Zone A, so there is no hazard ratio to find. "
            "Raise --event-rate, or leave --model out to simulate a player with the ratio of --hr."
        )


def power(played: Iterable[GroupFits], *, more_forfeits: bool = True) -> Power:
    """Count the experiments whose primary interval excludes 1 in the expected direction."""
    count = found = failed = sessions = forfeits = zone_a_forfeits = 0
    for results in played:
        primary = results.primary
        count += 1
        found += primary.above_null if more_forfeits else primary.below_null
        failed += not primary.ok
        sessions = len(results.group.sessions)
        forfeits += int(results.group.outcomes["event"].sum())
        zone_a_forfeits += primary.events or 0
    means = (total / count for total in (forfeits, zone_a_forfeits))
    return Power(count, found / count, *wilson(found / count, count), failed / count, sessions, *means)
