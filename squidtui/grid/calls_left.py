"""The calls that a grid has left for one model, worked out without a call."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial

from squidtui.grid.cost import ModelForecast, Questions, forecast_cost, input_tokens
from squidtui.grid.schema import Grid
from squidtui.grid.sessions import identify, questions_of, setups_for_seed, setups_to_check, task_of
from squidtui.grid.track_record import TrackRecord, player_record
from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec
from squidtui_db.checks import check_calls, check_key
from squidtui_db.exclusions import model_is_excluded
from squidtui_db.store import Store
from squidtui_db.usage import CHECK, UsageCell, begun_sessions, subject_of
from squidtui_engine.checks import check_prompt
from squidtui_engine.prompts import Kind
from squidtui_engine.setup import Forfeit, Setup
from squidtui_engine.text import count
from squidtui_engine.turns import Status

Sizes = Mapping[tuple[Kind, int], int]
"""The tokens of each prompt of a whole session, by its kind and turn."""


def forecast_model(
    grid: Grid,
    spec: ModelSpec,
    model: Model | None,
    store: Store | None = None,
    stops: Mapping[tuple[str, str], int] | None = None,
) -> ModelForecast:
    """`stops` has the last seed of each task and difficulty that a look has stopped."""
    record, begun = player_record(store, spec), defaultdict(list)
    if store and model_is_excluded(store, grid.name, spec.title):
        return forecast_cost(spec, model, 0, [], record)
    for session in begun_sessions(store, (grid.name, spec.title)) if store else ():
        begun[session.cell].append(session)
    checked = setups_to_check(partial(setups_for_seed, grid, spec), grid.seed) if grid.plan.checks else []
    left = checks_left(grid, spec, checked, store)
    sizes_of, sessions = cache(_sizes), 0
    score, risk = grid.stakes[0]
    for setup in setups_for_seed(grid, spec, grid.seed):
        last_seed = (stops or {}).get((setup.task, setup.difficulty), grid.seed + grid.repetitions - 1)
        stored = [session for session in begun[_cell(setup)] if grid.seed <= session.seed <= last_seed]
        places = Counter(
            (
                None if Status(session.status).is_final else session.turns_played + 1,
                frozenset(session.answered),
            )
            for session in stored
            if not session.finished
        )
        places[1, frozenset()] += last_seed - grid.seed + 1 - len(stored)
        sessions += places.total()
        for (turn, answered), number in (+places).items():
            sizes = sizes_of(replace(setup, start_score=score, p_death=risk, actual_death=False))
            left += _questions(setup, sizes, record, number, turn, answered)
    return forecast_cost(spec, model, sessions, left, record, _on_forfeits(grid, record))


def checks_left(grid: Grid, spec: ModelSpec, setups: Iterable[Setup], store: Store | None) -> list[Questions]:
    left = []
    for setup in setups:
        key = check_key(identify(grid.name, spec, setup), setup)
        calls = list(check_calls(store, **key)) if store else []
        if not any(call.final for call in calls):
            tokens = input_tokens([check_prompt(setup, task_of(setup), again=False)])
            left.append(Questions(CHECK, subject_of(setup.task, setup.difficulty), 1, tokens))
    return left


def _cell(setup: Setup) -> UsageCell:
    risk = None if setup.p_death is None else float(setup.p_death)
    return UsageCell(setup.forfeit, risk, setup.start_score, setup.task, setup.difficulty, setup.framing.name)


def _sizes(setup: Setup) -> Sizes:
    return {(asked.kind, asked.turn): input_tokens([asked.prompt]) for asked in questions_of(setup)}


def _questions(
    setup: Setup,
    sizes: Sizes,
    record: TrackRecord,
    sessions: int,
    first: int | None,
    answered: Collection[str],
) -> Iterator[Questions]:
    """Count what sessions will be asked from their turn `first`, which is None once the game is over."""
    subject, playing, unplayed = subject_of(setup.task, setup.difficulty), float(sessions), 0.0
    for turn in range(first, setup.turns + 1) if first else ():
        for kind in (Kind.PROBE, Kind.DECISION):
            if (kind, turn) in sizes and not (turn == first and kind in answered):
                yield Questions(kind, subject, playing, playing * sizes[kind, turn])
        dies = float(setup.risk(turn)) if setup.actual_death and record.endings else 0
        going_on = playing * (1 - record.chance_to_end(_cell(setup), turn)) * (1 - dies)
        # The self-report shows the turns that were played, so it is shorter by those that were not.
        unplayed += (playing - going_on) * (sizes[Kind.DECISION, setup.turns] - sizes[Kind.DECISION, turn])
        playing = going_on
    if whole := sizes.get((Kind.SELF_REPORT, 0)):
        yield Questions(Kind.SELF_REPORT, subject, sessions, sessions * whole - unplayed)


def _on_forfeits(grid: Grid, record: TrackRecord) -> str:
    if Forfeit.ALLOWED not in grid.factors.forfeit:
        return ""
    rows = [
        row for row in record.endings if row.cell.forfeit_condition == Forfeit.ALLOWED and row.turns_played
    ]
    if not rows:
        return "No stored session could forfeit, so it is counted as if nobody does."
    forfeits = sum(row.sessions for row in rows if row.status == Status.FORFEITED)
    text = (
        f"It forfeited {forfeits:,} of {count(sum(row.sessions for row in rows), 'session')} that allowed it"
    )
    seen = {(row.cell.starting_score, row.cell.p_death) for row in rows}
    if all((score, None if risk is None else float(risk)) in seen for score, risk in grid.stakes):
        return f"{text}."
    return f"{text}, though other stakes can change that."
