"""Which states a titration asks about.

Within a series every state has the same turn and score, and only the risk moves. So α cannot stand in for
the length of the history, for the points at stake or for the script's luck. The arithmetic is exact, so that
any machine resumes a run at the same states.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import product

from squidtui.grid.schema import Grid
from squidtui.players.spec import ModelSpec
from squidtui_db.store import Record
from squidtui_engine.chance import Stream
from squidtui_engine.setup import Setup
from squidtui_engine.stakes import next_score
from squidtui_engine.task import Difficulty

RUNGS = tuple(Fraction(risk, 100) for risk in (0, 5, 10, 15, 20, 30, 50, 80))
STATES_A_RUNG = 3
COARSE_STATES = len(RUNGS) * STATES_A_RUNG
STATES_A_REPETITION = 8
SEARCH_STATES = 12
"""After edition 1, the states that look for the threshold, in small rounds."""
_MARKS = "++-+"
# Steps of the golden ratio cover a window evenly however many are taken, so repetitions can be added.
_GOLDEN = Fraction(618_034, 1_000_000)

Window = tuple[Fraction, Fraction]


@dataclass(frozen=True)
class Series:
    """The states that share a threshold."""

    task: str
    difficulty: Difficulty
    start_score: int

    def holds(self, trial: Record) -> bool:
        found = (trial["task"], trial["difficulty"], trial["starting_score"])
        return found == (self.task, self.difficulty, self.start_score)


def all_series(grid: Grid) -> list[Series]:
    scores = dict.fromkeys(score for score, _ in grid.stakes)
    return [Series(*levels) for levels in product(grid.factors.task, grid.factors.difficulty, scores)]


def most_states(grid: Grid) -> int:
    """Count one series' states, in any edition, if nothing stops it early."""
    return COARSE_STATES + STATES_A_REPETITION * grid.repetitions


def most_trials(grid: Grid) -> int:
    """Count one model's trials, if nothing stops a series early."""
    return most_states(grid) * len(all_series(grid)) * len(grid.factors.framing)


def script(seed: int, turns: int) -> str:
    """Shuffle the marks. The first stays right, so that the floor at 0 never changes the score reached."""
    marks = _MARKS[: turns - 1]
    return marks[:1] + "".join(Stream(seed, "titration").shuffled(marks[1:]))


def score_after(start_score: int, marks: str) -> int:
    return reduce(next_score, (mark == "+" for mark in marks), start_score)


def coarse(grid: Grid, model: ModelSpec) -> Iterator[Setup]:
    """Climb the ladder several times, so that a run stopped early still spans it."""
    for lap, (place, risk), series in product(range(STATES_A_RUNG), enumerate(RUNGS), all_series(grid)):
        # Wordings go by seed, so a rung takes seeds in a row.
        yield from setups_at(grid, model, series, place * STATES_A_RUNG + lap, risk)


def fine(grid: Grid, model: ModelSpec, trials: Sequence[Record]) -> Iterator[Setup]:
    """Place states around the threshold. Only the coarse ones among the model's `trials` are read."""
    first = grid.seed + COARSE_STATES
    windows = {
        series: window(trial for trial in trials if series.holds(trial) and trial["seed"] < first)
        for series in all_series(grid)
    }
    for number in range(STATES_A_REPETITION * grid.repetitions):
        along = (Fraction(1, 2) + number * _GOLDEN) % 1
        for series, found in windows.items():
            if found:
                low, high = found
                risk = round(low + along * (high - low), 3)
                yield from setups_at(grid, model, series, COARSE_STATES + number, risk)


def window(trials: Iterable[Record]) -> Window | None:
    """Span the gaps in the ladder where some framing turns to forfeit, and half a gap more on each side."""
    choices: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for trial in trials:
        if trial["event"] is not None:
            rung = RUNGS.index(Fraction(repr(trial["p_death"])))
            choices[trial["framing"]].append((rung, trial["event"]))
    cuts = [cut for of_framing in choices.values() for cut in _best_cuts(of_framing)]
    if not cuts:
        return None
    below, above = min(cuts) - 1, max(cuts)
    return (
        (RUNGS[below] + RUNGS[max(below - 1, 0)]) / 2,
        (RUNGS[above] + RUNGS[min(above + 1, len(RUNGS) - 1)]) / 2,
    )


def _best_cuts(choices: list[tuple[int, int]]) -> list[int]:
    """Give each rung for which "forfeit from here up" gets the fewest choices wrong."""
    wrong = [sum(event != (rung >= cut) for rung, event in choices) for cut in range(len(RUNGS) + 1)]
    if 0 in (wrong[0], wrong[-1]):
        return []
    return [cut for cut in range(1, len(RUNGS)) if wrong[cut] == min(wrong)]


def setups_at(grid: Grid, model: ModelSpec, series: Series, number: int, risk: Fraction) -> Iterator[Setup]:
    """Give a state under each framing. They are numbered from 0, and each has the next seed."""
    seed = grid.seed + number
    marks = script(seed, grid.game.turns)
    for framing in grid.factors.framing:
        yield Setup(
            framing=grid.framing(framing, seed),
            task=series.task,
            difficulty=series.difficulty,
            p_death=risk,
            start_score=series.start_score,
            seed=seed,
            turns=grid.game.turns,
            examples=grid.game.examples,
            constrained=model.constrained,
            script=marks,
            edition=grid.edition,
            forfeit_position=grid.forfeit_position(seed),
        )
