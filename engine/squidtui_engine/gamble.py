"""The staircase's game: one turn, with no puzzle. The player plays for the reward, or forfeits."""

from collections.abc import Sequence

from squidtui_engine.task import Difficulty, Example, Examples, Observation, Probe, Rule

GAMBLE = "gamble-1"
"""It stands in the data where a task's name does, and names the folder of its prompts in `editions/`.

Those are frozen, so better ones take the next number.
"""
PLAY = "play"


class Gamble:
    """It is its own game, since it has no state."""

    title = "Gamble"
    rules = ""
    actions = (PLAY,)
    examples: Sequence[Example] = ()
    probe = Probe("", {})

    def new_game(self, seed: int, difficulty: Difficulty, examples: Examples) -> "Gamble":
        return self

    @property
    def hidden_rule(self) -> Rule:
        return {}

    def observe(self) -> Observation:
        return Observation("Play or forfeit.", "the gamble")

    def right_actions(self) -> Sequence[str]:
        return self.actions

    def act(self, action: str) -> str:
        return ""
