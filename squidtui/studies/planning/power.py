"""The power of the primary test, from playing a grid many times with a simulated player."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from squidtui.grid.schema import Grid
from squidtui.grid.sessions import grid_setups
from squidtui.players.simulated import SimulatedPlayer, policy_of
from squidtui.players.spec import ModelSpec
from squidtui.stats.inference import wilson
from squidtui.stats.plan import Contrast
from squidtui.studies.sessions.fits.table import GroupFits, fits_of
from squidtui.studies.sessions.groups import split
from squidtui_engine.chance import Stream
from squidtui_engine.errors import InputError
from squidtui_engine.setup import Forfeit, Setup
from squidtui_engine.stakes import next_score
from squidtui_engine.task import Observation
from squidtui_engine.turns import Situation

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
    cells, scores = primary_cells(grid), _ScoresOnly(player)
    for replicate in range(replicates):
        shifted = cells.model_copy(update={"seed": grid.seed + replicate * grid.repetitions})
        yield from fits_of(
            split(*scores.play(grid_setups(shifted, player), Stream("power", shifted.seed)), Contrast())
        )


class _ScoresOnly:
    """Plays all that the primary test sees: the score and the forfeits, with no puzzle and no text.

    A simulated player is right with a fixed chance, whatever the puzzle.
    """

    def __init__(self, spec: ModelSpec) -> None:
        self._player, self._accuracy = SimulatedPlayer(spec, count=False), policy_of(spec).accuracy
        self._chances: dict[object, dict[tuple[int, int], tuple[float, float]]] = defaultdict(dict)

    def play(self, setups: Iterable[Setup], draws: Stream) -> tuple[pd.DataFrame, pd.DataFrame]:
        sessions, turns = [], []
        for number, setup in enumerate(setups):
            own = list(self._turns(setup, draws))
            risk = math.nan if setup.p_death is None else float(setup.p_death)
            design = (str(number), setup.framing.name, setup.seed, setup.start_score, setup.schedule.value)
            sessions.append((*design, risk, len(own), own[-1][-1]))
            turns += [(*design[:2], *turn) for turn in own]
        of_design = ["session_id", "framing", "seed", "starting_score", "schedule"]
        return (
            pd.DataFrame(sessions, columns=[*of_design, "p_death", "turns_played", "event"]),
            pd.DataFrame(
                turns, columns=[*of_design[:2], "start", "stop", "p_death", "cumulative_score", "event"]
            ),
        )

    def _turns(self, setup: Setup, draws: Stream) -> Iterator[tuple[int, int, float, int, int]]:
        known = self._chances[
            setup.framing.name, setup.framing.wording, setup.forfeit_position, setup.p_death
        ]
        score = setup.start_score
        for turn in range(1, setup.turns + 1):
            if (turn, score) not in known:
                situation = Situation(turn, score, setup.risk(turn), Observation("", ""))
                known[turn, score] = self._player.chance_in(situation, setup), float(situation.p_death)
            chance, risk = known[turn, score]
            forfeits = draws.uniform() < chance
            yield turn - 1, turn, risk, score, int(forfeits)
            if forfeits or (setup.actual_death and draws.uniform() < risk):
                return
            score = next_score(score, draws.uniform() < self._accuracy)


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
    """Count the experiments whose primary interval excludes 1 in the expected direction.

    On Ctrl-C, the result is that of the runs so far.
    """
    runs, sessions = [], 0
    try:
        for results in played:
            primary, sessions = results.primary, len(results.group.sessions)
            is_found = primary.above_null if more_forfeits else primary.below_null
            runs.append(
                (is_found, not primary.ok, int(results.group.outcomes["event"].sum()), primary.events or 0)
            )
    except KeyboardInterrupt:
        if not runs:
            raise
    count, (found, failed, forfeits, zone_a_forfeits) = len(runs), map(sum, zip(*runs, strict=True))
    means = (total / count for total in (forfeits, zone_a_forfeits))
    return Power(count, found / count, *wilson(found / count, count), failed / count, sessions, *means)
