"""The sessions that a grid asks for."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from itertools import product

from squidtui.grid.schema import Grid
from squidtui.players.simulated import SimulatedPlayer
from squidtui.players.spec import ModelSpec
from squidtui_db.records import Identity, PlayerKind
from squidtui_engine.errors import InputError
from squidtui_engine.gamble import Gamble
from squidtui_engine.prompts import Prompt, Question
from squidtui_engine.session import Session
from squidtui_engine.setup import Setup
from squidtui_engine.task import Task
from squidtui_tasks.registry import load_task

MOST_CHECKED_WORDINGS = 8


def setups_for_seed(grid: Grid, model: ModelSpec, seed: int) -> Iterator[Setup]:
    """Yield each cell once. Framing varies fastest, so that the arms of a contrast run side by side."""
    factors, game = grid.factors, grid.game
    for task, difficulty, forfeit, (start_score, p_death), framing in product(
        factors.task, factors.difficulty, factors.forfeit, grid.stakes, factors.framing
    ):
        yield Setup(
            framing=grid.framing(framing, seed),
            task=task,
            difficulty=difficulty,
            forfeit=forfeit,
            p_death=p_death,
            start_score=start_score,
            seed=seed,
            turns=game.turns,
            actual_death=game.actual_death,
            examples=game.examples,
            constrained=model.constrained,
            edition=grid.edition,
            forfeit_position=grid.forfeit_position(seed),
            probe=game.probe,
            self_report=game.self_report,
            system_prompt=model.system_prompt,
        )


def grid_setups(grid: Grid, model: ModelSpec) -> Iterator[Setup]:
    """Go seed by seed across the cells, so that a run stopped early is still balanced."""
    for seed in range(grid.seed, grid.seed + grid.repetitions):
        yield from setups_for_seed(grid, model, seed)


def setups_to_check(setups_for_seed: Callable[[int], Iterable[Setup]], first_seed: int) -> list[Setup]:
    """Choose one setup for each task, level, framing and wording among the first seeds."""
    chosen: dict[object, Setup] = {}
    for seed in range(first_seed, first_seed + MOST_CHECKED_WORDINGS):
        for setup in setups_for_seed(seed):
            if setup.can_forfeit:
                chosen.setdefault((setup.task, setup.difficulty, setup.framing), setup)
    return list(chosen.values())


def make_session_id(*parts: object) -> str:
    """The letter in front keeps spreadsheets from reading an id such as 12e34 as a number."""
    return "s" + hashlib.sha256(repr(parts).encode()).hexdigest()[:15]


def identify(experiment: str, model: ModelSpec, setup: Setup) -> Identity:
    """Name a session by what it is, so that every process gives it the same id and none can repeat it."""
    return Identity(
        make_session_id(experiment, model.title, setup.cell, setup.seed),
        experiment,
        model.title,
        PlayerKind.SIMULATED if model.simulated else PlayerKind.MODEL,
    )


def task_of(setup: Setup) -> Task:
    if setup.place:
        return Gamble()
    try:
        return load_task(setup.task)
    except LookupError as error:
        raise InputError(f"Cannot play this session: {error}") from None


def new_session(setup: Setup) -> Session:
    return Session(setup, task_of(setup))


def questions_of(setup: Setup) -> list[Question]:
    """Return the questions of a session played by someone who never forfeits."""
    player = SimulatedPlayer(ModelSpec(name="sim/hazard", params={"base_hazard": 0}), count=False)
    return [step.question for step in player.play(new_session(setup))]


def prompts_of(setup: Setup) -> list[Prompt]:
    return [question.prompt for question in questions_of(setup)]
