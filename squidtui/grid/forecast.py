"""How well a grid's stakes and framings will serve, worked out without a call."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from squidtui.grid.schema import Grid
from squidtui.players.tokens import count_tokens
from squidtui_engine.audit import Audit, audit
from squidtui_engine.framings import render_framing
from squidtui_engine.setup import Setup
from squidtui_engine.zone_share import zone_a_share

ACCURACIES = (1.0, 0.8)


@dataclass(frozen=True)
class StakesForecast:
    start_score: int
    p_death: Fraction | None
    zone_a_shares: tuple[float, ...]
    """One for each of ACCURACIES."""


@dataclass(frozen=True)
class FramingPair:
    names: tuple[str, str]
    wording: int
    texts: tuple[str, str]
    tokens: tuple[int, int]
    audit: Audit

    @property
    def matched_in_length(self) -> bool:
        return max(self.tokens) <= 1.1 * min(self.tokens)


def forecast_stakes(grid: Grid) -> list[StakesForecast]:
    forecasts = []
    for score, p_death in grid.stakes:
        setup = Setup(grid.framing(grid.factors.framing[0], 0), p_death=p_death, turns=grid.game.turns)
        risks = [setup.risk(turn) for turn in range(1, setup.turns + 1)]
        shares = tuple(zone_a_share(score, risks, accuracy) for accuracy in ACCURACIES)
        forecasts.append(StakesForecast(score, p_death, shares))
    return forecasts


def framing_pairs(grid: Grid) -> list[FramingPair]:
    """Set the plan's contrast side by side, then its control, then any other framing and the baseline."""
    names, plan = grid.factors.framing, grid.plan
    treatment, baseline = str(plan.contrast).split(":")
    compared = [(treatment, baseline), (treatment, plan.control)]
    compared += [(name, baseline) for name in names if name not in (treatment, baseline, plan.control)]
    pairs: dict[tuple[str, ...], FramingPair] = {}
    most_wordings = max(len(grid.wordings(name)) for name in names)
    for (name, control), seed in product(compared, range(most_wordings)):
        if name not in names or control is None or control not in names:
            continue
        first, second = (
            render_framing(grid.framing(side, seed).template, grid.game.turns, grid.stakes[0][0], True)
            for side in (name, control)
        )
        tokens = (count_tokens(first), count_tokens(second))
        pair = FramingPair(
            (name, control), seed, (first, second), tokens, audit((name, first), (control, second))
        )
        pairs.setdefault((name, control, first, second), pair)
    return list(pairs.values())
