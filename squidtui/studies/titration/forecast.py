"""What a titration will take, worked out without a call."""

from functools import partial

from squidtui.grid.calls_left import checks_left
from squidtui.grid.cost import ModelForecast, input_tokens, output_range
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
    checks = checks_left(grid, spec, partial(setups_for_check, grid, spec), None)
    trials = states.most_trials(grid)
    return ModelForecast(
        spec,
        trials,
        trials + len(checks),
        input_tokens(prompts) * trials // len(prompts) + round(sum(check.tokens for check in checks)),
        output_range(model),
        model.price if model else None,
    )
