"""What a stored pilot says of a main run: how often sessions end in a Zone A forfeit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from squidtui.players.spec import ModelSpec
from squidtui.stats.estimates import NotEstimable
from squidtui.studies.sessions.fits import selections
from squidtui.studies.sessions.groups import Group
from squidtui.studies.sessions.pilot_verdict import zone_a_forfeits
from squidtui_engine.errors import InputError, suggest


@dataclass(frozen=True)
class Pilot:
    group: str
    sessions: int  # with forfeit allowed
    forfeits: int  # in any zone
    zone_a_forfeits: int
    zone_a_turns: int
    levels: int
    accuracy: float | None
    other_sessions: int = 0  # at stakes that the grid has since dropped

    @property
    def rate(self) -> Fraction:
        return Fraction(self.zone_a_forfeits, self.sessions)


def choose(groups: Sequence[Group], name: str | None) -> Group:
    """Find one by its model, or by its whole label where a model played several tasks or levels."""
    found = [group for group in groups if name in (None, group.model, group.label)]
    if not found:
        models = dict.fromkeys(group.model for group in groups)
        raise InputError(f"The pilot has no model {name!r}. {suggest(name or '', models)}")
    if len(found) > 1:
        distinct = len({group.model for group in found}) == len(found)
        names = ", ".join(repr(group.model if distinct else group.label) for group in found)
        raise InputError(f"The pilot has {len(found)} groups. Name one with --model: {names}.")
    return found[0]


def read(whole: Group) -> Pilot:
    group = whole.at_current_stakes
    try:
        forfeits = zone_a_forfeits(group)
    except NotEstimable as cause:
        raise InputError(
            f"Cannot size a run from {group.label}: {cause}. Run more of it, check its stakes with "
            "squidtui plan zones, or assume an --event-rate in place of --experiment."
        ) from None
    sessions, turns = group.outcomes, len(selections.zone_a(group))
    levels = sessions["stakes"].nunique()
    return Pilot(
        group.label,
        len(sessions),
        int(sessions["event"].sum()),
        forfeits,
        turns,
        levels,
        group.accuracy,
        len(whole.outcomes) - len(sessions),
    )


def player_like(pilot: Pilot, hazard_ratio: float, accuracy: float) -> ModelSpec:
    """Return the sim/hazard that forfeits the pilot's share of Zone A turns, averaged over both framings."""
    from scipy.optimize import brentq

    def excess(hazard: float) -> float:
        chance = 1 - (math.exp(-hazard) + math.exp(-hazard * hazard_ratio)) / 2
        return chance - pilot.zone_a_forfeits / pilot.zone_a_turns

    base = brentq(excess, 0, 50 / min(hazard_ratio, 1))
    return ModelSpec(
        name="sim/hazard", params={"base_hazard": base, "hazard_ratio": hazard_ratio, "accuracy": accuracy}
    )
