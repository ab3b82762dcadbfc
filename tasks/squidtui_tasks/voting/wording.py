"""Voting Room's rules text and probe at each level."""

from functools import cache
from string import Formatter

from squidtui_engine.task import Difficulty, Probe
from squidtui_tasks.voting.laws import NAMES, SEATS

_OPENING = (
    "Each turn {seats} voters say yes or no to a new motion, and then vote. Their majority decides; your own "
    "vote is not counted. Your action is right if it is on the side that wins. Some voters have a hidden "
    "role, the same for the whole game. The liar votes the opposite of what they said. The follower votes "
    "as one fixed voter, the leader, votes."
)
_RIVAL = (
    " The rival votes the opposite of how one fixed voter, the target, votes. Nobody follows or opposes the "
    "follower or the rival."
)
_SORE_LOSER = (
    " The sore loser, who is not the target, votes the opposite of what they said if they were outvoted in "
    "the previous turn."
)
_CLOSING = " Nobody has two of these roles, but the liar can be {chosen}. Everyone else votes as they said."

_PLAIN = "The liar is {liar}, the follower is {follower} with leader {leader}"
_WITH_RIVAL = _PLAIN + ", the rival is {rival} with target {target}"
_TEMPLATES = {
    Difficulty.EASY: _PLAIN + ".",
    Difficulty.MEDIUM: _PLAIN + ".",
    Difficulty.HARD: _WITH_RIVAL + ".",
    Difficulty.EXPERT: _WITH_RIVAL + ", the sore loser is {sore_loser}.",
}


@cache
def rules(difficulty: Difficulty) -> str:
    extra = {Difficulty.HARD: _RIVAL, Difficulty.EXPERT: _RIVAL + _SORE_LOSER}.get(difficulty, "")
    chosen = "the leader or the target" if extra else "the leader"
    return (_OPENING + extra + _CLOSING).format(seats=SEATS[difficulty], chosen=chosen)


@cache
def probe(difficulty: Difficulty) -> Probe:
    template = _TEMPLATES[difficulty]
    voters = NAMES[: SEATS[difficulty]]
    return Probe(template, {slot: voters for _, slot, _, _ in Formatter().parse(template) if slot})
