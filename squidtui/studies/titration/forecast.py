"""What a titration will take, worked out without a call."""

from fractions import Fraction
from functools import partial

from squidtui.grid.calls_left import checks_left
from squidtui.grid.cost import ModelForecast, Questions, forecast_cost, input_tokens
from squidtui.grid.schema import Grid
from squidtui.grid.sessions import new_session
from squidtui.grid.track_record import player_record
from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec
from squidtui.studies.preregistered.plans import stopped_groups
from squidtui.studies.titration import states
from squidtui.studies.titration.designs import setups_for_check
from squidtui.studies.titration.run import sample_of
from squidtui.studies.titration.trials import stored_trials
from squidtui_db.exclusions import model_is_excluded
from squidtui_db.store import Store
from squidtui_db.usage import subject_of
from squidtui_engine.prompts import Kind
from squidtui_engine.turns import Status

_SAMPLED_STATES, _RISK = 24, Fraction(3, 20)


def forecast_titration(
    grid: Grid, spec: ModelSpec, model: Model | None, store: Store | None
) -> ModelForecast:
    """Count the trials that are left, if no look stops them. Prompts differ only in the seed and the risk."""
    if store and model_is_excluded(store, grid.name, spec.title):
        return forecast_cost(spec, model, 0, [], player_record(store, spec))
    left = checks_left(grid, spec, partial(setups_for_check, grid, spec), store)
    stops = stopped_groups(store, grid, spec.title, sample_of(grid)) if store else {}
    stored = list(stored_trials(store, grid.name, spec.title)) if store else []
    over = [trial for trial in stored if trial["status"] != Status.INCOMPLETE or trial["excluded"]]
    trials = 0
    for series in states.all_series(grid):
        last_seed = stops.get((series.task, series.difficulty), grid.seed + states.most_states(grid) - 1)
        done = sum(series.holds(trial) for trial in over)
        number = max((last_seed - grid.seed + 1) * len(grid.factors.framing) - done, 0)
        setups = (
            setup
            for place in range(_SAMPLED_STATES)
            for setup in states.setups_at(grid, spec, series, place, _RISK)
        )
        prompts = [new_session(setup).open_questions()[0].prompt for setup in setups]
        tokens = number * input_tokens(prompts) / len(prompts)
        left.append(Questions(Kind.DECISION, subject_of(series.task, series.difficulty), number, tokens))
        trials += number
    return forecast_cost(spec, model, trials, left, player_record(store, spec))
