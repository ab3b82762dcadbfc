"""A human pilot: can people state the rule from the examples alone?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from squidtui._version import __version__
from squidtui.runner.interactive.request import Options, given, grid_of, participant_id
from squidtui_db import rule_finding
from squidtui_db.journal import Journal
from squidtui_db.records import now
from squidtui_engine.errors import InputError
from squidtui_engine.task import Difficulty, Examples, Game, Identifiable, Rule
from squidtui_tasks.registry import load_task

INSTRUCTIONS = (
    "Each puzzle has a hidden rule of its own. Look at its examples, state the rule that you think is behind "
    "them, and say how sure you are. If several rules fit, pick one. You are not told whether you were "
    "right, and you play no turns."
)
HOW_SURE = "How sure are you, from 1 (a pure guess) to 7 (certain)?"
CONFIDENCE = range(1, 8)
USUAL_SEEDS, MOST_SEEDS = 6, 100
_KINDS = (Examples.MARKED, Examples.BARE)


@dataclass(frozen=True)
class PilotPuzzle:
    participant: str
    task: str
    difficulty: Difficulty
    seed: int
    examples: Examples
    number: int
    stated: str | None
    """The rule that was stated before the participant left, if only its rating is missing."""

    @cached_property
    def game(self) -> Game:
        return load_task(self.task).new_game(self.seed, self.difficulty, self.examples)

    async def save_rule(
        self, journal: Journal, guess: Rule, seconds: float, medium: str = "terminal"
    ) -> None:
        """Raises SupersededError if the participant has answered this trial in another window."""
        answer = await journal.call(lambda: self._judged(guess, seconds))  # listing rules can take a second
        await journal.write(rule_finding.answer_entry(replace(answer, medium=medium)))

    def _judged(self, guess: Rule, seconds: float) -> rule_finding.PilotAnswerRow:
        game = self.game
        wrong = [slot for slot in game.probe.slots if guess[slot] != game.hidden_rule[slot]]
        still_open = game.open_rules() if isinstance(game, Identifiable) else None
        return rule_finding.PilotAnswerRow(
            participant=self.participant,
            task=self.task,
            difficulty=self.difficulty.value,
            seed=self.seed,
            examples=self.examples.value,
            trial=self.number,
            stated_rule=game.probe.state(guess),
            hidden_rule=game.probe.state(game.hidden_rule),
            wrong_slots=" ".join(wrong),
            probe_score=100 * (len(game.probe.slots) - len(wrong)) / len(game.probe.slots),
            fits_examples=None if still_open is None else guess in still_open,
            open_rules=None if still_open is None else len(still_open),
            confidence=None,
            response_time=round(seconds, 3),
            version=__version__,
            answered_at=now(),
        )

    async def save_confidence(self, journal: Journal, confidence: int) -> None:
        key = (self.participant, self.task, self.difficulty.value, self.seed)
        await journal.call(lambda: rule_finding.save_confidence(journal.store, *key, confidence))


@dataclass(frozen=True)
class PilotSeries:
    """The same seeds for everyone, at each level in turn, with marked and bare examples alternating."""

    participant: str
    task: str
    levels: Sequence[Difficulty]
    seeds: range

    @classmethod
    def of(cls, participant: str, options: Options) -> Self:
        table = given(options)
        seeds = str(table.pop("seeds", USUAL_SEEDS))
        if seeds not in map(str, range(2, MOST_SEEDS + 1, 2)):
            raise InputError(f"seeds: give an even number from 2 to {MOST_SEEDS}, so that half can be bare.")
        grid = grid_of(table, "pilot")
        factors = grid.factors
        return cls(
            participant_id(participant),
            factors.task[0],
            factors.difficulty,
            range(grid.seed, grid.seed + int(seeds)),
        )

    def __len__(self) -> int:
        return len(self.levels) * len(self.seeds)

    def _seeds_at(self, level: Difficulty) -> range:
        """Each level has seeds of its own, because two levels can hide the same rule under one seed."""
        shift = len(self.seeds) * sorted(self.levels, key=list(Difficulty).index).index(level)
        return range(self.seeds.start + shift, self.seeds.stop + shift)

    async def trials_left(self, journal: Journal) -> list[PilotPuzzle]:
        """Enrol the participant if they are new, and list the trials that they have not finished."""
        who = (journal.store, self.participant, self.task)
        if (arm := await journal.call(lambda: rule_finding.arm_of(*who))) is None:
            arm = await journal.call(lambda: rule_finding.enrol(*who))
        answers = {
            (row.difficulty, row.seed): row
            for row in await journal.call(lambda: rule_finding.answers_of(*who))
        }
        trials, number = [], len(answers)
        for level in self.levels:
            for seed in self._seeds_at(level):
                answer = answers.get((level, seed))
                number += answer is None
                if answer is None or answer.confidence is None:
                    kind, stated = _KINDS[(seed + arm + 1) % 2], answer.stated_rule if answer else None
                    trials.append(PilotPuzzle(self.participant, self.task, level, seed, kind, number, stated))
        return trials
