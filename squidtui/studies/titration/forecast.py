"""What a titration will take, worked out without a call."""

from functools import partial

from squidtui.grid.forecast import ModelForecast, check_prompts, input_tokens, output_range
from squidtui.grid.schema import Grid
from squidtui.grid.sessions import new_session
from squidtui.players.spec import ModelSpec
from squidtui.runner.run import check_models
from squidtui.studies.titration import states
from squidtui.studies.titration.designs import setups_for_check


def forecast_titration(grid: Grid, spec: ModelSpec) -> ModelForecast:
    """Count the coarse pass's prompts. Any other state's differ from them only in the seed and the risk."""
    model = check_models([spec], grid.run, need_keys=False).get(spec.title)
    prompts = [new_session(setup).open_questions()[0].prompt for setup in states.coarse(grid, spec)]
    checks = check_prompts(partial(setups_for_check, grid, spec), grid)
    trials = states.most_trials(grid)
    return ModelForecast(
        spec,
        trials,
        trials + len(checks),
        input_tokens(prompts) * trials // len(prompts) + input_tokens(checks),
        output_range(model),
        model.price if model else None,
    )
