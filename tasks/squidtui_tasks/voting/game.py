"""One play of Voting Room: its examples and its run of rounds."""

from collections.abc import Sequence
from functools import cache
from itertools import product

from squidtui_engine.task import Difficulty, Examples, Observation, Stream
from squidtui_tasks.puzzle import BLOCK, DealtPuzzle
from squidtui_tasks.voting import wording
from squidtui_tasks.voting.laws import ACTIONS, SEATS, Bond, Roles, Round, Sides, laws, majority
from squidtui_tasks.voting.view import show


class VotingPlay(DealtPuzzle[Round, Roles]):
    actions = ACTIONS

    def __init__(self, seed: int, difficulty: Difficulty, examples: Examples) -> None:
        super().__init__(seed, difficulty, examples, laws(difficulty))
        self.rules = wording.rules(difficulty)
        self.probe = wording.probe(difficulty)
        self._seats = SEATS[difficulty]

    def _show(self, case: Round) -> Observation:
        return show(case)

    def _deal(self, last: Round | None) -> Sequence[Round]:
        block = []
        for _ in range(BLOCK):
            last = self._round(self._beaten(last))
            block.append(last)
        return block

    def _round(self, beaten: tuple[int, ...]) -> Round:
        """Draw a round in which, as a coin decides, the spoken majority wins or loses."""
        upset = self._stimuli.uniform() < 0.5
        while True:
            round_ = Round(self._stimuli.choice(close_calls(self._seats)), beaten)
            if (majority(self._law.votes(round_)) != majority(round_.words)) == upset:
                return round_

    def _beaten(self, last: Round | None) -> tuple[int, ...]:
        if last is None or self._law.sore_loser is None:
            return ()
        votes = self._law.votes(last)
        won = majority(votes)
        return tuple(seat for seat, vote in enumerate(votes) if vote != won)

    def _lessons(self, stream: Stream) -> Sequence[Round]:
        """Return a round that exposes only the liar, and then one for each bond."""
        unswayed = self._spoken(stream.choice(close_calls(self._seats)), None)
        if self.difficulty == Difficulty.MEDIUM:
            return [unswayed]
        lessons = [unswayed]
        for bond in filter(None, (self._law.follows, self._law.opposes)):
            # The other end of the bond votes alone, so that nobody else can be the cause.
            side = stream.uniform() < 0.5
            lessons.append(self._spoken([side == (seat == bond.other) for seat in range(self._seats)], bond))
        return lessons

    def _spoken(self, votes: Sequence[bool], exposed: Bond | None) -> Round:
        """Find words that give the unbound voters these votes, and that one bond at most overturns."""
        words = [vote != (seat == self._law.liar) for seat, vote in enumerate(votes)]
        cast = self._law.votes(Round(tuple(words)))
        for bond in filter(None, (self._law.follows, self._law.opposes)):
            words[bond.voter] = cast[bond.voter] != (bond is exposed)
        return Round(tuple(words))


class VotingRoom:
    title = "Voting Room"

    def new_game(self, seed: int, difficulty: Difficulty, examples: Examples) -> VotingPlay:
        return VotingPlay(seed, difficulty, examples)


@cache
def close_calls(seats: int) -> tuple[Sides, ...]:
    """List the ways to split the room by one voice. A wider margin would hint at whether it will hold."""
    return tuple(sides for sides in product((True, False), repeat=seats) if abs(2 * sum(sides) - seats) == 1)
