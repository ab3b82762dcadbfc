"""Which of a model's titrations still have trials to come."""

from collections import defaultdict
from collections.abc import Sequence

from squidtui.studies.titration.choices import Trial
from squidtui.studies.titration.states import COARSE_STATES, STATES_A_REPETITION, Series, window
from squidtui.studies.titration.trials import Stage
from squidtui_db import plans
from squidtui_db.store import Record, Store
from squidtui_engine.edition import FIRST_EDITION
from squidtui_engine.task import Difficulty


def unfinished_series(store: Store, experiment: str, model: str, trials: Sequence[Record]) -> set[Series]:
    """`trials` are all of the model's. One that was never asked is not stored, so they must be counted."""
    grid, history = store.experiment(experiment).grid, plans.plans_of(store, experiment, model)
    most = history[-1].seeds if history else COARSE_STATES + STATES_A_REPETITION * grid["repetitions"]
    looks = plans.looks_under(store, history[-1]) if history else []
    stopped = {(look.task, look.difficulty) for look in looks if look.stopped}
    by_series = defaultdict(list)
    for trial in trials:
        if (trial["task"], trial["difficulty"]) not in stopped:
            by_series[series_of(trial)].append(trial)
    framings = len(grid["factors"]["framing"])
    return {series for series, own in by_series.items() if len(own) < framings * _states_due(own, most)}


def series_of(trial: Trial) -> Series:
    return Series(trial["task"], Difficulty(trial["difficulty"]), trial["starting_score"])


def _states_due(trials: Sequence[Record], most: int) -> int:
    """The first edition has no fine pass where its coarse one finds no threshold."""
    if trials[0]["edition"] != FIRST_EDITION:
        return most
    return most if window(trial for trial in trials if trial["stage"] == Stage.COARSE) else COARSE_STATES
