"""Drawing a map on which the game is fair and planning pays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from squidtui_engine.task import Stream
from squidtui_tasks.navigation.board import (
    CELLS,
    DIRECTIONS,
    FLOOR,
    NEIGHBOURS,
    Board,
    gap,
    scatter,
)
from squidtui_tasks.navigation.laws import REACHES, ExampleMove, Routes, Terrain

SHORTEST_LEG = 3
WINDING = 0.2
"""The least share of a leg's moves that bring the player no nearer to the goal on the grid."""
FEWEST_GOALS = 4
FEWEST_ONWARD = 2
"""Each goal leads on to this many others, so that the route does not shuttle between two."""


@dataclass(frozen=True)
class Course:
    board: Board
    onward: Mapping[int, Sequence[int]]
    """For each square that can be a goal, the goals that can follow it."""
    trials: Sequence[Sequence[ExampleMove]]
    """The moves that show the spring, those that show the wall and, if there is one, the belt."""


@lru_cache(maxsize=256)  # a grid plays each seed in every cell
def draw_course(law: Terrain, seed: int) -> Course:
    stream = Stream(seed, "map")
    while True:
        board = scatter(stream)
        onward = _legs(board, Routes(law, board))
        if len(onward) >= FEWEST_GOALS and all(trials := _trials(law, board)):
            return Course(board, onward, trials)


def _legs(board: Board, routes: Routes) -> dict[int, list[int]]:
    """Link the goals that a winding route joins, and drop those that lead to too few others."""
    # A goal must be within reach from everywhere, since a wrong move can end anywhere.
    goals = [
        cell for cell in CELLS if board[cell] == FLOOR and len(routes.distances(cell)) == len(routes.moves)
    ]
    starts = {goal: _winding_starts(routes, goal) for goal in goals}
    while True:
        onward = {start: [goal for goal in goals if start in starts[goal]] for start in goals}
        kept = [goal for goal in goals if len(onward[goal]) >= FEWEST_ONWARD]
        if kept == goals:
            return onward
        goals = kept


def _winding_starts(routes: Routes, goal: int) -> set[int]:
    """Find the squares from which every shortest route has its share of detours."""
    distances = routes.distances(goal)
    detours = {goal: 0}
    for cell in list(distances)[1:]:
        best = routes.best(cell, goal)
        if len(best) == len(DIRECTIONS):
            return set()  # no move could be wrong here
        ends = [routes.moves[cell][direction] for direction in best]
        detours[cell] = min(detours[end] + (gap(end, goal) >= gap(cell, goal)) for end in ends)
    return {cell for cell, far in distances.items() if far >= SHORTEST_LEG and detours[cell] >= WINDING * far}


def _trials(law: Terrain, board: Board) -> list[list[ExampleMove]]:
    """Find the moves from the floor that show a tile's whole effect."""
    onto: dict[str, list[tuple[ExampleMove, int]]] = {tile: [] for tile in board}
    for cell in CELLS:
        for direction, ahead in enumerate(NEIGHBOURS[cell]):
            if board[cell] == FLOOR and ahead is not None:
                onto[board[ahead]].append((ExampleMove(board, cell, direction), ahead))
    near, far = (replace(law, reach=reach) for reach in REACHES)
    trials = [
        [trial for trial, _ in onto[law.spring] if near.move(*trial) != far.move(*trial)],
        [trial for trial, _ in onto[law.wall]],
    ]
    if law.belt:
        # A push straight back would look like a wall.
        trials.append([trial for trial, belt in onto[law.belt] if law.move(*trial) not in (belt, trial.cell)])
    return trials
