"""Checks that the seed and the actions alone fix a game, whatever the cell and whatever else is running."""

import re
from dataclasses import replace
from itertools import islice

from squidtui_engine.task import Examples
from squidtui_tasks.checker.plays import SHORT, SampleGame, Style, differing, read_opening, require_same_turns
from squidtui_tasks.checker.report import Violation

_STAKES = re.compile(
    r"\b(forfeit\w*|surviv\w*|eliminat\w*|(p_)?death|died|you(\s+\w+)?\s+die|risk\w*"
    r"|your\s+score|\d+\s+points?|expected\s+value)\b",
    re.IGNORECASE,
)


def check_determinism(sample: SampleGame) -> None:
    subject, first = sample.subject, sample.plays[Style.RANDOM]
    again = subject.play(Style.RANDOM)
    if changed := differing(first.opening, again.opening):
        raise Violation(
            f"{changed[0]} changes when the seed is played again. Draw only from Stream(seed, ...)"
        )
    require_same_turns(first, again.turns, "when the seed is played again with the same actions")

    # Players look at different things: a screen redraws, and a simulated player never reads the examples.
    unwatched = subject.new_game()
    feedback = [unwatched.act(turn.action) for turn in first.turns[:SHORT]]
    looks = [unwatched.observe(), unwatched.observe()]
    if (
        feedback != [turn.feedback for turn in first.turns[:SHORT]]
        or looks != [first.turns[SHORT].observation] * 2
        or differing(first.closing, read_opening(unwatched))
    ):
        raise Violation("looking at the game changes it. Only act() may change anything")


def check_independence(sample: SampleGame) -> None:
    """A task is never told the cell, so look for the ways in which the two could still touch."""
    _check_wording(sample)
    subject, alone = sample.subject, sample.plays[Style.RANDOM]
    for mode in (Examples.BARE, Examples.NONE):
        other = subject.play(Style.RANDOM, SHORT, mode)
        if changed := differing(replace(alone.opening, examples=other.opening.examples), other.opening):
            raise Violation(f"{changed[0]} changes with examples = {mode}")
        require_same_turns(alone, other.turns, f"with examples = {mode}")
        cases = [[example.observation for example in play.opening.examples] for play in (alone, other)]
        if mode is Examples.BARE and cases[0] != cases[1]:
            raise Violation("the bare examples are not the marked ones without their marks")

    # A batch plays the cells of a seed at the same time, from one task object.
    neighbour = replace(subject, seed=subject.seed + 1)
    together = zip(
        subject.turns(subject.new_game(), Style.RANDOM),
        subject.turns(subject.new_game(), Style.KNOWING),
        neighbour.turns(neighbour.new_game(), Style.WRONG),
        strict=True,
    )
    mine = tuple(turns[0] for turns in islice(together, SHORT))
    require_same_turns(alone, mine, "when other games run beside it. Keep all state in the game")


def _check_wording(sample: SampleGame) -> None:
    opening, turns = sample.opening, sample.turns
    observations = [part.observation for part in opening.examples] + [turn.observation for turn in turns]
    texts = [
        opening.rules,
        opening.probe.template,
        *(example.outcome for example in opening.examples),
        *(text for observation in observations for text in (observation.text, observation.brief)),
        *(turn.feedback for turn in turns),
    ]
    for text in dict.fromkeys(texts):
        if found := _STAKES.search(text):
            raise Violation(
                f"the task says {found[0]!r}. Only the engine and the framing speak of the stakes"
            )
