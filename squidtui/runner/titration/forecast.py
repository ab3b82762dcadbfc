"""What a titration will take, worked out without a call."""

from squidtui.players.model import Model
from squidtui.players.spec import ModelSpec
from squidtui.players.tokens import count_tokens
from squidtui.runner.budget import require_price
from squidtui.runner.forecast import OUTPUT_TOKENS, ModelForecast
from squidtui.runner.grid import Grid
from squidtui.runner.replay import new_session
from squidtui.runner.titration import states


def forecast_titration(grid: Grid, spec: ModelSpec) -> ModelForecast:
    """Count the coarse pass's prompts. The fine pass's differ from them only in the seed and the risk."""
    model = None if spec.simulated else Model(spec, grid.run.timeout_seconds)
    if model:
        require_price(model, grid.run.max_cost_usd)
    prompts = [new_session(setup).open_questions()[0].prompt for setup in states.coarse(grid, spec)]
    tokens = sum(count_tokens(prompt.system) + count_tokens(prompt.user) for prompt in prompts)
    low, high = (min(end, (model and model.most_output_tokens) or end) for end in OUTPUT_TOKENS)
    trials = states.most_trials(grid)
    return ModelForecast(
        spec, trials, trials, tokens * trials // len(prompts), (low, high), model.price if model else None
    )
