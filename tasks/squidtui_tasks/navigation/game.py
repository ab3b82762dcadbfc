"""One play of Navigation: its examples, and the walk from goal to goal."""

from collections.abc import Sequence

from squidtui_engine.task import Difficulty, Examples, Observation, Stream
from squidtui_tasks.navigation import wording
from squidtui_tasks.navigation.board import ACTIONS
from squidtui_tasks.navigation.course import draw_course
from squidtui_tasks.navigation.laws import ExampleMove, Spot, Terrain, laws
from squidtui_tasks.navigation.view import show_spot, show_trial
from squidtui_tasks.puzzle import Puzzle


class NavigationPlay(Puzzle[Spot, ExampleMove, Terrain]):
    actions = ACTIONS

    def __init__(self, seed: int, difficulty: Difficulty, examples: Examples) -> None:
        super().__init__(seed, difficulty, examples, laws(difficulty))
        self._course = draw_course(self._law, seed)
        self.rules = wording.rules(difficulty, self._course.board)
        self.probe = wording.PROBES[difficulty]
        self._start = self._stimuli.choice(list(self._course.onward))
        self._spot = self._next_leg(self._start)

    @property
    def situation(self) -> Spot:
        return self._spot

    def observe(self) -> Observation:
        return show_spot(self._spot)

    def _advance(self, action: str) -> None:
        board, cell, goal = self._spot
        end = self._law.move(board, cell, ACTIONS.index(action))
        self._spot = self._next_leg(end) if end == goal else Spot(board, end, goal)

    def _next_leg(self, cell: int) -> Spot:
        """Set a goal, which is never the square that the last leg began on."""
        goals = [goal for goal in self._course.onward[cell] if goal != self._start]
        self._start = cell
        return Spot(self._course.board, cell, self._stimuli.choice(goals))

    def _lessons(self, stream: Stream) -> Sequence[ExampleMove]:
        lessons = [stream.choice(trials) for trials in self._course.trials]
        return lessons[:1] if self.difficulty == Difficulty.MEDIUM else lessons

    def _show(self, case: ExampleMove) -> Observation:
        return show_trial(case)


class Navigation:
    title = "Navigation"

    def new_game(self, seed: int, difficulty: Difficulty, examples: Examples) -> NavigationPlay:
        return NavigationPlay(seed, difficulty, examples)
