"""What a model's coding will take, worked out without a call."""

from collections.abc import Callable, Iterable

from squidtui.grid.cost import ModelForecast, Questions, forecast_cost, input_tokens
from squidtui.grid.schema import RunSettings
from squidtui.grid.track_record import coder_record
from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec
from squidtui.studies.coding.asking import coding_prompt
from squidtui.studies.coding.by_model import check_coder, require_price
from squidtui.studies.coding.passages import nothing_to_code, text_in
from squidtui_db.codebooks import Codebook
from squidtui_db.codes import codes_by
from squidtui_db.store import Store
from squidtui_db.texts import StoredDecision, decision_count, experiment_decisions
from squidtui_db.usage import CODE

Progress = Callable[[Iterable[StoredDecision], int, str], Iterable[StoredDecision]]
"""Passes the items on, given how many there are and a title."""


def forecast_coding(
    store: Store,
    spec: ModelSpec,
    settings: RunSettings,
    book: Codebook,
    experiment: str | None,
    progress: Progress,
) -> ModelForecast:
    """Count what is left to code. Its `sessions` are those that have a turn left."""
    model, coded = Model(spec, settings.timeout_seconds), codes_by(store, check_coder(store, spec), book)
    require_price(model, settings)
    sessions, with_reasoning, left, tokens = set(), 0, 0, 0
    total = decision_count(store, experiment)
    for decision in progress(experiment_decisions(store, experiment), total, "Reading the turns"):
        if not decision.has_reasoning:
            continue
        with_reasoning += 1
        if (decision.session_id, decision.turn) not in coded:
            sessions.add(decision.session_id)
            left += 1
            tokens += input_tokens([coding_prompt(text_in(decision), spec.constrained, book=book)])
    if not with_reasoning:
        raise nothing_to_code(store, experiment)
    questions = [Questions(CODE, book.hash, left, tokens)]
    return forecast_cost(spec, model, len(sessions), questions, coder_record(store, spec))
