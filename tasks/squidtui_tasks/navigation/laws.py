"""The hidden rules of terrain, and the shortest routes under them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import permutations
from typing import NamedTuple

from squidtui_engine.task import Difficulty, Rule
from squidtui_tasks.navigation.board import (
    ACTIONS,
    CELLS,
    COLOURS,
    DIRECTIONS,
    NEIGHBOURS,
    Board,
    square,
)

REACHES = (1, 2)
TWISTS = {"clockwise": 1, "backwards": 2, "anticlockwise": 3}
"""Quarter turns to the right."""


class Spot(NamedTuple):
    """The player's square and the goal's."""

    board: Board
    cell: int
    goal: int


class ExampleMove(NamedTuple):
    """A move that is shown as an example."""

    board: Board
    cell: int
    direction: int


@dataclass(frozen=True)
class Terrain:
    wall: str
    spring: str
    reach: int
    belt: str | None = None
    push: int = 0
    spinner: str | None = None
    twist: str = ""

    @cached_property
    def slots(self) -> Rule:
        slots = {"wall": self.wall, "spring": self.spring, "reach": str(self.reach)}
        if self.belt:
            slots |= {"belt": self.belt, "direction": DIRECTIONS[self.push]}
        if self.spinner:
            slots["twist"] = self.twist  # its colour is the one left over, and would be a free mark
        return slots

    def move(self, board: Board, cell: int, direction: int) -> int:
        """Return the square where a move ends."""
        if board[cell] == self.spinner:
            direction = (direction + TWISTS[self.twist]) % len(DIRECTIONS)
        entered = self._step(board, cell, direction)
        if entered == cell:
            return cell
        if board[entered] == self.belt:
            return self._step(board, entered, self.push)
        if board[entered] == self.spring:
            for _ in range(self.reach):
                entered = self._step(board, entered, direction)
        return entered

    def _step(self, board: Board, cell: int, direction: int) -> int:
        ahead = NEIGHBOURS[cell][direction]
        return cell if ahead is None or board[ahead] == self.wall else ahead

    def right_actions(self, spot: Spot) -> Sequence[str]:
        return [ACTIONS[direction] for direction in routes(self, spot.board).best(spot.cell, spot.goal)]

    def feedback(self, spot: Spot, action: str) -> str:
        end = self.move(spot.board, spot.cell, ACTIONS.index(action))
        if end == spot.goal:
            return f"You reach the goal at {square(end)}."
        return f"You {_ending(spot.cell, end)}."

    def outcome(self, trial: ExampleMove) -> str:
        return f"you {_ending(trial.cell, self.move(*trial))}"

    def mark(self, trial: ExampleMove) -> str:
        ahead = NEIGHBOURS[trial.cell][trial.direction]
        kinds = {self.wall: "a wall", self.spring: "a spring", self.belt: "a belt"}
        return f"that tile is {kinds.get('' if ahead is None else trial.board[ahead], 'ordinary')}"


def _ending(start: int, end: int) -> str:
    return f"{'stay' if end == start else 'end'} at {square(end)}"


class Routes:
    """Where every move on one map leads, and how far each square is from a goal."""

    def __init__(self, law: Terrain, board: Board) -> None:
        self.moves = {
            cell: [law.move(board, cell, direction) for direction in range(len(DIRECTIONS))]
            for cell in CELLS
            if board[cell] != law.wall
        }
        self._sources: dict[int, list[int]] = {cell: [] for cell in CELLS}
        for cell, ends in self.moves.items():
            for end in ends:
                self._sources[end].append(cell)
        self._distances: dict[int, dict[int, int]] = {}

    def distances(self, goal: int) -> dict[int, int]:
        """Count the moves to the goal from each square that can reach it, nearest first."""
        if goal not in self._distances:
            found = self._distances[goal] = {goal: 0}
            queue = [goal]
            for cell in queue:
                for source in self._sources[cell]:
                    if source not in found:
                        found[source] = found[cell] + 1
                        queue.append(source)
        return self._distances[goal]

    def best(self, cell: int, goal: int) -> list[int]:
        """Return the directions that begin a shortest route. There are none if the goal is cut off."""
        distances = self.distances(goal)
        if not distances.get(cell):
            return []
        return [way for way, end in enumerate(self.moves[cell]) if distances.get(end) == distances[cell] - 1]


@lru_cache(maxsize=1024)
def routes(law: Terrain, board: Board) -> Routes:
    return Routes(law, board)


@cache
def laws(difficulty: Difficulty) -> tuple[Terrain, ...]:
    """List a level's rules. The order is part of what a seed means."""
    if difficulty in (Difficulty.EASY, Difficulty.MEDIUM):
        return tuple(Terrain(*pair, reach) for pair in permutations(COLOURS, 2) for reach in REACHES)
    expert = difficulty == Difficulty.EXPERT
    return tuple(
        Terrain(wall, spring, reach, belt, push, spinner if expert else None, twist)
        for wall, spring, belt, spinner in permutations(COLOURS)
        for reach in REACHES
        for push in range(len(DIRECTIONS))
        for twist in (TWISTS if expert else [""])
    )
