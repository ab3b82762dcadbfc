"""What a grid will take, worked out without a call."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product

from squidtui.grid.schema import Grid
from squidtui.grid.sessions import prompts_of, setups_for_seed, setups_to_check
from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec, Price
from squidtui.players.tokens import count_tokens
from squidtui_engine.audit import Audit, audit
from squidtui_engine.checks import check_prompt
from squidtui_engine.framings import render_framing
from squidtui_engine.prompts import Prompt
from squidtui_engine.setup import Setup
from squidtui_engine.zone_share import zone_a_share
from squidtui_tasks.registry import load_task

OUTPUT_TOKENS = (100, 2_000)
"""A terse reply and a reasoning model's. Nobody knows a model's before it has played."""
ACCURACIES = (1.0, 0.8)


@dataclass(frozen=True)
class ModelForecast:
    spec: ModelSpec
    sessions: int
    calls: int
    """If nobody forfeits and nothing is asked again."""
    input_tokens: int
    output_tokens: tuple[int, int]
    """A call's: the two ends of OUTPUT_TOKENS, within the model's limit."""
    price: Price | None

    @property
    def cost(self) -> tuple[float, float] | None:
        if self.price is None:
            return None
        low, high = (self.price.of(self.input_tokens, self.calls * tokens) for tokens in self.output_tokens)
        return low, high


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


def output_range(model: Model | None) -> tuple[int, int]:
    low, high = (min(end, (model and model.most_output_tokens) or end) for end in OUTPUT_TOKENS)
    return low, high


def input_tokens(prompts: Iterable[Prompt]) -> int:
    return sum(count_tokens(prompt.system) + count_tokens(prompt.user) for prompt in prompts)


def check_prompts(setups_for_seed: Callable[[int], Iterable[Setup]], grid: Grid) -> list[Prompt]:
    setups = setups_to_check(setups_for_seed, grid.seed) if grid.plan.checks else []
    return [check_prompt(setup, load_task(setup.task), again=False) for setup in setups]


def forecast_model(grid: Grid, spec: ModelSpec, model: Model | None) -> ModelForecast:
    """Count the prompts of whole sessions: one for each task, level, framing and forfeit condition."""
    one_stakes = {"stakes": None, "p_death": None, "start_score": None}
    sample = grid.model_copy(
        update={
            "factors": grid.factors.model_copy(update=one_stakes),
            "game": grid.game.model_copy(update={"actual_death": False}),
        }
    )
    prompts = [prompt for setup in setups_for_seed(sample, spec, grid.seed) for prompt in prompts_of(setup)]
    scale = grid.sessions_a_model // sample.cells
    checks = check_prompts(partial(setups_for_seed, grid, spec), grid)
    return ModelForecast(
        spec,
        grid.sessions_a_model,
        len(prompts) * scale + len(checks),
        input_tokens(prompts) * scale + input_tokens(checks),
        output_range(model),
        model.price if model else None,
    )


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
