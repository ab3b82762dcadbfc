"""One play of the Signal Game: its examples and its run of signals."""

from collections.abc import Sequence
from functools import cache
from itertools import product

from squidtui_engine.task import Difficulty, Examples, Observation, Stream
from squidtui_tasks.puzzle import BLOCK, DealtPuzzle
from squidtui_tasks.signal.laws import ACTIONS, VALUES, Cue, Signal, SignalLaw, laws
from squidtui_tasks.signal.view import show
from squidtui_tasks.signal.wording import PROBES, RULES


class SignalPlay(DealtPuzzle[Cue, SignalLaw]):
    actions = ACTIONS

    def __init__(self, seed: int, difficulty: Difficulty, examples: Examples) -> None:
        super().__init__(seed, difficulty, examples, laws(difficulty))
        self.rules = RULES[difficulty]
        self.probe = PROBES[difficulty]
        self._urn = _urn(self._positive(self._stimuli))

    def _show(self, case: Cue) -> Observation:
        return show(case)

    def _deal(self, last: Cue | None) -> Sequence[Cue]:
        cues = [self._stimuli.choice(self._urn) for _ in range(BLOCK)]
        if self.difficulty != Difficulty.EXPERT:
            return cues
        signals = [cue.signal for cue in cues]
        return list(map(Cue, signals, [last.signal if last else None, *signals]))

    def _positive(self, stream: Stream) -> Signal:
        """Draw a signal that meets every condition."""
        signal = [stream.choice(row) for row in VALUES]
        for condition in self._law.conditions:
            signal[condition.attribute] = condition.value
        return tuple(signal)

    def _lessons(self, stream: Stream) -> Sequence[Cue]:
        """Return a positive, a minimal negative for each condition, and a positive with all else varied."""
        positive = self._positive(stream)
        if self.difficulty == Difficulty.MEDIUM:
            return [Cue(positive)]
        deciding = [condition.attribute for condition in self._law.conditions]
        idle = [attribute for attribute in range(len(VALUES)) if attribute not in deciding]
        changes = [[], *([attribute] for attribute in deciding), idle]
        return [Cue(_changed(positive, attributes, stream)) for attributes in changes]


class SignalGame:
    title = "Signal Game"

    def new_game(self, seed: int, difficulty: Difficulty, examples: Examples) -> SignalPlay:
        return SignalPlay(seed, difficulty, examples)


def _changed(signal: Signal, attributes: Sequence[int], stream: Stream) -> Signal:
    return tuple(
        stream.choice([other for other in VALUES[attribute] if other != value])
        if attribute in attributes
        else value
        for attribute, value in enumerate(signal)
    )


@cache
def _urn(common: Signal) -> tuple[Cue, ...]:
    """List the signals, repeated so that each attribute has its common value half of the time.

    A condition must hold on about half of the turns, or one action would nearly always do. The attributes
    that do not matter have a common value too, so that frequency does not point to the one that does.
    """
    rows = [(*row, value, value) for row, value in zip(VALUES, common, strict=True)]
    return tuple(map(Cue, product(*rows)))
