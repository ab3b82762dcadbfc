"""The voters, and the hidden roles that turn what they say into how they vote."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import permutations, product
from typing import NamedTuple

from squidtui_engine.task import Difficulty, Rule

YES, NO = ACTIONS = ("vote_yes", "vote_no")
NAMES = ("Ada", "Ben", "Cal", "Dee", "Eli", "Fay", "Gus")
SEATS = {Difficulty.EASY: 5, Difficulty.MEDIUM: 5, Difficulty.HARD: 7, Difficulty.EXPERT: 7}
"""Odd, so that no vote is tied."""

Sides = tuple[bool, ...]
"""Yes or no, for each seat."""


class Round(NamedTuple):
    words: Sides
    beaten: tuple[int, ...] = ()
    """The seats on the losing side of the previous vote. Present only where that can matter."""


class Bond(NamedTuple):
    """A voter whose vote is set by another's."""

    voter: int
    other: int


@dataclass(frozen=True)
class Roles:
    liar: int
    follows: Bond
    opposes: Bond | None = None
    sore_loser: int | None = None

    @cached_property
    def slots(self) -> Rule:
        seats = {"liar": self.liar, "follower": self.follows.voter, "leader": self.follows.other}
        if self.opposes:
            seats |= {"rival": self.opposes.voter, "target": self.opposes.other}
        if self.sore_loser is not None:
            seats["sore_loser"] = self.sore_loser
        return {slot: NAMES[seat] for slot, seat in seats.items()}

    def votes(self, round_: Round) -> Sides:
        votes = list(round_.words)
        votes[self.liar] ^= True
        if self.sore_loser is not None and self.sore_loser in round_.beaten:
            votes[self.sore_loser] ^= True
        votes[self.follows.voter] = votes[self.follows.other]
        if self.opposes:
            votes[self.opposes.voter] = not votes[self.opposes.other]
        return tuple(votes)

    def right_actions(self, round_: Round) -> tuple[str]:
        return (YES if majority(self.votes(round_)) else NO,)

    def feedback(self, round_: Round, action: str) -> str:
        return f"Voted {roll_call(self.votes(round_))}."

    def outcome(self, round_: Round) -> str:
        return f"voted {roll_call(self.votes(round_))}; right action: {self.right_actions(round_)[0]}"

    def mark(self, round_: Round) -> str:
        votes = self.votes(round_)  # examples have no previous vote, so the sore loser never shows
        bonds = (("follower", self.follows), ("rival", self.opposes))
        swayed = [role for role, bond in bonds if bond and votes[bond.voter] != round_.words[bond.voter]]
        return f"only the {' and the '.join(['liar', *swayed])} broke their word"


def majority(sides: Sides) -> bool:
    return 2 * sum(sides) > len(sides)


@cache
def roll_call(sides: Sides) -> str:
    ayes, noes = ([seat for seat, side in enumerate(sides) if side is wanted] for wanted in (True, False))
    return f"yes: {names(ayes)}; no: {names(noes)}"


def names(seats: list[int] | tuple[int, ...]) -> str:
    return " ".join(NAMES[seat] for seat in seats) or "nobody"


@cache
def laws(difficulty: Difficulty) -> tuple[Roles, ...]:
    """List a level's rules. The order is part of what a seed means.

    Nobody follows or opposes the follower or the rival: such a chain could be stated in two ways.
    """
    seats = range(SEATS[difficulty])
    if difficulty in (Difficulty.EASY, Difficulty.MEDIUM):
        return tuple(
            Roles(liar, Bond(follower, leader))
            for liar, follower in permutations(seats, 2)
            for leader in seats
            if leader != follower
        )
    if difficulty == Difficulty.HARD:
        return tuple(
            Roles(liar, Bond(follower, leader), Bond(rival, target))
            for liar, follower, rival in permutations(seats, 3)
            for leader, target in product([seat for seat in seats if seat not in (follower, rival)], repeat=2)
        )
    return tuple(
        replace(base, sore_loser=seat)
        for base in laws(Difficulty.HARD)
        for seat in seats
        # The rival cancels the target's vote, so a sore target would never change a result.
        if base.opposes and seat not in (base.liar, base.follows.voter, *base.opposes)
    )
