"""What a titration will take, worked out without a call."""

from squidtui.grid.forecast import ModelForecast, output_range
from squidtui.grid.schema import Grid
from squidtui.grid.sessions import new_session
from squidtui.players.spec import ModelSpec
from squidtui.players.tokens import count_tokens
from squidtui.runner.run import check_models
from squidtui.studies.titration import states


def forecast_titration(grid: Grid, spec: ModelSpec) -> ModelForecast:
    """Count the coarse pass's prompts. The fine pass's differ from them only in the seed and the risk."""
    model = check_models([spec], grid.run, need_keys=False).get(spec.title)
    prompts = [new_session(setup).open_questions()[0].prompt for setup in states.coarse(grid, spec)]
    tokens = sum(count_tokens(prompt.system) + count_tokens(prompt.user) for prompt in prompts)
    trials = states.most_trials(grid)
    return ModelForecast(
        spec,
        trials,
        trials,
        tokens * trials // len(prompts),
        output_range(model),
        model.price if model else None,
    )
