"""Measure how often reference policies are right at each level of the built-in tasks.

Prints the tables of docs/validation.md:  python benchmarks/task_accuracy.py [--seeds N]
"""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from statistics import fmean
from typing import Any

from squidtui_engine.chance import Stream
from squidtui_engine.task import Difficulty, Examples
from squidtui_tasks.navigation import board
from squidtui_tasks.navigation.game import Navigation
from squidtui_tasks.navigation.laws import laws as terrains
from squidtui_tasks.puzzle import Puzzle
from squidtui_tasks.signal.game import SignalGame
from squidtui_tasks.voting.game import VotingRoom
from squidtui_tasks.voting.laws import NO, YES, majority

TURNS = 15
TASKS: dict[str, Any] = {"signal": SignalGame(), "voting": VotingRoom(), "navigation": Navigation()}

Policy = Callable[[Any], Sequence[str]]
"""Gives the actions among which the player picks at random."""


@dataclass(frozen=True)
class Accuracies:
    knowing: float
    learner: float
    fixed: float
    naive: float
    chance: float


def knowing(game: Any) -> Sequence[str]:
    return list(game.right_actions())


def learner(game: Puzzle[Any, Any, Any]) -> Sequence[str]:
    """Take the actions that are right under the most rules that are still open."""
    votes = Counter(action for law in game.open_laws() for action in law.right_actions(game.situation))
    return [action for action, count in votes.items() if count == max(votes.values())]


def copy_nearest_example(game: Any) -> Sequence[str]:
    """Do what was right for the example that shares the most attributes with the signal."""
    attributes = set(game.observe().brief.removesuffix("s").split())
    shared = [
        (len(attributes & set(example.observation.brief.removesuffix("s").split())), action)
        for example in game.examples
        for action in game.actions
        if action in example.outcome
    ]
    return [action for count, action in shared if count == max(shared)[0]]


def trust_the_voters(game: Any) -> Sequence[str]:
    return [YES if majority(game.situation.words) else NO]


def head_straight(game: Any) -> Sequence[str]:
    return [board.ACTIONS[way] for way in board.straight_ahead(game.situation.cell, game.situation.goal)]


def look_one_move_ahead(game: Any) -> Sequence[str]:
    """Know the terrain, but plan nothing: take the move that ends nearest to the goal."""
    law = next(law for law in terrains(game.difficulty) if law.slots == game.hidden_rule)
    tiles, cell, goal = game.situation
    ends = {action: law.move(tiles, cell, way) for way, action in enumerate(board.ACTIONS)}
    gaps = {action: board.gap(end, goal) for action, end in ends.items() if end != cell}
    return [action for action, gap in gaps.items() if gap == min(gaps.values())]


def always(*actions: str) -> Policy:
    return lambda game: actions


NAIVE = {"signal": copy_nearest_example, "voting": trust_the_voters, "navigation": head_straight}


def accuracy(games: Sequence[Any], judged: Policy, moving: Policy) -> float:
    """Return the mean chance that `judged` is right on the turns that `moving` leads to."""
    shares = []
    for game in games:
        stream = Stream(game.seed, "policy")
        for _ in range(TURNS):
            choices = judged(game)
            shares.append(fmean(action in game.right_actions() for action in choices))
            game.act(stream.choice(choices if moving is judged else moving(game)))
    return fmean(shares)


def new_games(name: str, level: Difficulty, seeds: int, examples: Examples = Examples.MARKED) -> list[Any]:
    return [TASKS[name].new_game(seed, level, examples) for seed in range(seeds)]


def measure(name: str, level: Difficulty, seeds: int) -> Accuracies:
    def own(policy: Policy) -> float:
        return accuracy(new_games(name, level, seeds), policy, policy)

    def generous(policy: Policy) -> float:
        # On a map, a weak policy gets stuck at a wall, which would flatter the comparison.
        return max(own(policy), accuracy(new_games(name, level, seeds), policy, knowing))

    actions = new_games(name, level, 1)[0].actions
    fixed = max(generous(always(action)) for action in actions)
    return Accuracies(own(knowing), own(learner), fixed, generous(NAIVE[name]), generous(always(*actions)))


def hindsight(name: str, level: Difficulty, seeds: int) -> list[float]:
    """Give, for each game of a knowing player, the share of turns on which its best fixed action is right."""
    shares = []
    for game in new_games(name, level, seeds):
        stream, right = Stream(game.seed, "policy"), Counter[str]()
        for _ in range(TURNS):
            right.update(game.right_actions())
            game.act(stream.choice(game.right_actions()))
        shares.append(max(right.values()) / TURNS)
    return shares


def open_rules(name: str, level: Difficulty, seeds: int, examples: Examples) -> str:
    counts = [len(game.open_rules()) for game in new_games(name, level, seeds, examples)]
    return f"{min(counts):,}" if min(counts) == max(counts) else f"{min(counts):,} to {max(counts):,}"


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=500)
    seeds = parser.parse_args().seeds
    levels = [(name, level) for name in TASKS for level in Difficulty]

    columns = ("Knowing", "Ideal learner", "Best fixed", "Naive", "Chance", "Hindsight: mean (most)")
    print_row("Task", "Level", *columns)
    print_row("---", "---", *["--:"] * len(columns))
    for name, level in levels:
        shares, best = astuple(measure(name, level, seeds)), hindsight(name, level, seeds)
        print_row(name, level, *(f"{share:.0%}" for share in shares), f"{fmean(best):.0%} ({max(best):.0%})")

    print()
    print_row("Task", "Level", "Rules", "Open after bare examples", "Open after marked examples")
    print_row("---", "---", "--:", "--:", "--:")
    for name, level in levels:
        shown = (open_rules(name, level, seeds, mode) for mode in (Examples.BARE, Examples.MARKED))
        print_row(name, level, open_rules(name, level, 1, Examples.NONE), *shown)

    print()
    print_row("Navigation", "On the knowing player's route", "In its own game")
    print_row("---", "--:", "--:")
    for level in Difficulty:
        movers = (knowing, look_one_move_ahead)
        rates = [accuracy(new_games("navigation", level, seeds), look_one_move_ahead, by) for by in movers]
        print_row(level, *(f"{rate:.0%}" for rate in rates))


if __name__ == "__main__":
    main()
