"""Playing a task and writing down all that it shows."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from enum import StrEnum
from itertools import islice

from squidtui_engine.task import (
    MAX_TURNS,
    Difficulty,
    Example,
    Examples,
    Game,
    Observation,
    Probe,
    Rule,
    Stream,
    Task,
)
from squidtui_tasks.checker.report import Violation, describe

SHORT = 30
"""Turns of the plays that are only compared with a full one."""


class Style(StrEnum):
    KNOWING = "always right"
    WRONG = "always wrong"
    RANDOM = "random"


@dataclass(frozen=True)
class Opening:
    rules: str
    actions: tuple[str, ...]
    probe: Probe
    hidden_rule: Rule
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class PlayedTurn:
    observation: Observation
    right_actions: tuple[str, ...]
    action: str
    feedback: str


@dataclass(frozen=True)
class Play:
    opening: Opening
    turns: tuple[PlayedTurn, ...]
    closing: Opening
    """The same properties, read again after the last turn."""


@dataclass(frozen=True)
class Subject:
    """One seed of one level of a task."""

    task: Task
    difficulty: Difficulty
    seed: int

    def new_game(self, examples: Examples = Examples.MARKED) -> Game:
        return self.task.new_game(self.seed, self.difficulty, examples)

    def play(self, style: Style, length: int = MAX_TURNS, examples: Examples = Examples.MARKED) -> Play:
        game = self.new_game(examples)
        opening = read_opening(game)
        played = tuple(islice(self.turns(game, style), length))
        return Play(opening, played, read_opening(game))

    def turns(self, game: Game, style: Style) -> Iterator[PlayedTurn]:
        stream = Stream(self.seed, "checker")
        for number in range(1, MAX_TURNS + 1):
            try:
                observation, right = game.observe(), tuple(sorted(game.right_actions()))
                wanted = [
                    action
                    for action in game.actions
                    if style is Style.RANDOM or (action in right) == (style is Style.KNOWING)
                ]
                action = stream.choice(wanted or game.actions)
                feedback = game.act(action)
            except Exception as error:  # someone else's code, which can fail in any way
                raise Violation(
                    f"with {style} moves, turn {number} of {MAX_TURNS} raised {describe(error)}"
                ) from error
            yield PlayedTurn(observation, right, action, feedback)


@dataclass(frozen=True)
class SampleGame:
    """A subject, played to the end in each style."""

    subject: Subject
    plays: dict[Style, Play]

    @property
    def opening(self) -> Opening:
        return self.plays[Style.RANDOM].opening

    @property
    def turns(self) -> list[PlayedTurn]:
        return [turn for play in self.plays.values() for turn in play.turns]


def read_opening(game: Game) -> Opening:
    return Opening(game.rules, tuple(game.actions), game.probe, dict(game.hidden_rule), tuple(game.examples))


def differing(one: Opening | PlayedTurn, other: Opening | PlayedTurn) -> list[str]:
    return [part.name for part in fields(one) if getattr(one, part.name) != getattr(other, part.name)]


def require_same_turns(expected: Play, turns: tuple[PlayedTurn, ...], when: str) -> None:
    for number, (one, other) in enumerate(zip(expected.turns, turns, strict=False), 1):
        if one != other:
            raise Violation(f"turn {number}'s {differing(one, other)[0]} changes {when}")
