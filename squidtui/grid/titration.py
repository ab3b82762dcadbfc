"""A grid as a titration reads it: its framings, its starting scores, its plan and its models."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

from squidtui.grid.schema import MOST_SESSIONS, AnalysisPlan, GameSettings, Grid
from squidtui_engine.edition import SECOND_EDITION
from squidtui_engine.errors import InputError
from squidtui_engine.position import position_for
from squidtui_engine.stakes import percent, threshold

SUFFIX = "-titration"
STEPS = 5
"""The questions of one staircase."""
FEWEST_SLOTS, USUAL_SLOTS = 8, 24
MARGIN_RATIO = 1.25
SCORES = range(3, 1964)
"""At any other score a calculator would take five like steps, and so run off the scale."""


class TitrationGrid(Grid):
    """Make one with `as_titration`."""

    @property
    def plan(self) -> AnalysisPlan:
        plan = super().plan
        named = self.analysis and "margin_ratio" in self.analysis.model_fields_set
        return plan if named else plan.model_copy(update={"margin_ratio": MARGIN_RATIO})

    @property
    def start_scores(self) -> list[int]:
        return list(dict.fromkeys(score for score, _ in self.stakes))

    @cached_property
    def slots(self) -> int:
        """The staircases of a pass under each framing. Each slot takes each framing's next wording."""
        most = max(len(self.wordings(name)) for name in self.factors.framing)
        return most if most >= FEWEST_SLOTS else USUAL_SLOTS

    @cached_property
    def forfeit_stretch(self) -> int:
        counts = {len(self.wordings(name)) for name in self.factors.framing}
        stretches = (1 << power for power in range(self.slots.bit_length()))
        return min(stretches, key=lambda stretch: _wordings_in_one_order(counts, self.slots, stretch))

    @property
    def most_trials(self) -> int:
        """Those of one model, if it takes every pass."""
        return STEPS * self.slots * len(self.factors.framing) * len(self.start_scores) * self.plan.looks


def _wordings_in_one_order(counts: Collection[int], slots: int, stretch: int) -> int:
    """Count the wordings that fill several slots of a pass, all with FORFEIT in the same place."""
    repeated = (
        range(wording, slots, count) for count in counts for wording in range(min(count, slots - count))
    )
    return sum(len({position_for(slot + 1, stretch) for slot in own}) == 1 for own in repeated)


def as_titration(grid: Grid) -> TitrationGrid:
    """Return the grid a name apart from its sessions, and the game that a titration really plays."""
    game = GameSettings(edition=SECOND_EDITION, turns=1, probe=False, self_report=False)
    # A lost staircase costs fewer calls than a whole one, and too many of them are a verdict.
    run = grid.run.model_copy(update={"stop_unreadable": False})
    keys: dict[str, Any] = dict(grid) | {"name": grid.name + SUFFIX, "game": game, "run": run}
    titration = TitrationGrid.model_construct(**keys)
    if len(grid.factors.framing) < 2:
        raise InputError('factors.framing: a titration compares two or more, as in ["survival", "neutral"].')
    for score in (score for score in titration.start_scores if score not in SCORES):
        raise InputError(
            f"factors.start_score: with {score:,} points, a calculator plays up to a risk of "
            f"{percent(threshold(score))}, which is off the staircase's scale. "
            f"Use a score from {SCORES[0]} to {SCORES[-1]:,}."
        )
    if (trials := titration.most_trials * len(grid.models)) > MOST_SESSIONS:
        raise InputError(
            f"{trials:,} trials are over the limit of {MOST_SESSIONS:,}. Use fewer models or scores."
        )
    return titration
