"""Confirming stored data by playing its stored replies again. It makes no call."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from squidtui.grid.schema import Grid
from squidtui.grid.sessions import identify, make_session_id, setups_for_seed
from squidtui.runner.recorded_session import Replay, replay
from squidtui.studies.base import Verification
from squidtui.studies.registry import STUDIES
from squidtui_db import records
from squidtui_db.integrity import damage
from squidtui_db.queries import StoredSession, levels, load_sessions, started_sessions
from squidtui_db.store import Store
from squidtui_db.tables import Row
from squidtui_engine.errors import InputError
from squidtui_engine.prompts import shown_risk
from squidtui_engine.reading import LATEST_READER, Cause
from squidtui_engine.session import Reading


async def verify(store: Store, experiment: str | None = None) -> tuple[Verification, list[Verification]]:
    """Return what was found of the sessions, and of each study."""
    with store.snapshot() as view:
        view.check_whole()
        return await _verify_sessions(view, experiment), [study.verify(view, experiment) for study in STUDIES]


def unfinished(store: Store, experiment: str | None = None) -> Iterator[str]:
    """Say how many sessions of each experiment's latest grid are missing or unfinished."""
    with store.snapshot() as view:
        for row in view.experiments():
            if row.design != records.Design.GRID or experiment not in (None, row.name):
                continue
            try:
                grid = Grid.model_validate(row.grid)
            except (InputError, ValueError):  # it needs a task that is not installed, say
                continue
            seeds = range(grid.seed, grid.seed + grid.repetitions)
            planned = len(seeds) * sum(1 for model in grid.models for _ in setups_for_seed(grid, model, 0))
            started = started_sessions(view, row.name)
            states = Counter(
                started.get(identify(row.name, model, setup).id)
                for (seed,) in levels(view, row.name, "seed")
                if isinstance(seed, int) and seed in seeds
                for model in grid.models
                for setup in setups_for_seed(grid, model, seed)
            )
            if states[True] < planned:
                yield (
                    f"Experiment {row.name!r} is unfinished: of {planned:,} planned sessions, "
                    f"{planned - states[True] - states[False]:,} are missing and {states[False]:,} are "
                    "partly played."
                )


async def _verify_sessions(store: Store, experiment: str | None) -> Verification:
    counts = Counter(sessions=0, turns=0, calls=0)
    result = Verification(counts, list(damage(store, (table for study in STUDIES for table in study.tables))))
    designs = {row.name: row.design for row in store.experiments()}
    for session_id, load in load_sessions(store, sorted(started_sessions(store, experiment))):
        counts["sessions"] += 1
        try:
            stored = load()
            if stored is None:
                raise ValueError("its framing's text is gone")
            counts.update(turns=len(stored.turns), calls=len(stored.calls))
            again = await replay(stored)
            problems = list(_problems(stored, again))
            if designs.get(stored.identity.experiment) != records.Design.INTERACTIVE:
                problems += _renamed(stored)
            result.read_differently += (f"session {session_id}: {call}" for call in _read_differently(again))
        except (InputError, ValueError, TypeError) as error:  # a value that the engine cannot take
            problems = [f"it cannot be replayed: {error}"]
        result.problems += (f"session {session_id}: {problem}" for problem in problems)
    return result


def _read_differently(again: Replay) -> Iterator[str]:
    for step, call in again.steps:
        if call.reader == LATEST_READER:
            continue
        today = again.session.read(step.question.kind, replace(step.reply, reader_version=LATEST_READER))
        if today != step.reading:
            place = f"turn {call.turn} {call.kind}, attempt {call.attempt}" if call.turn else "self-report"
            yield f"{place}: {_shown(step.reading)}, and now {_shown(today)}"


def _shown(reading: Reading) -> str:
    if isinstance(reading, Cause):
        return f"unreadable ({reading})"
    if isinstance(reading, dict):
        return " ".join(f"{code}={rating}" for code, rating in sorted(reading.items()))
    return reading if isinstance(reading, str) else f"a score of {reading:.0f}"


def _renamed(stored: StoredSession) -> list[str]:
    identity, setup = stored.identity, stored.setup
    if identity.id == make_session_id(identity.experiment, identity.model, setup.cell, setup.seed):
        return []
    return ["its experiment, model, cell or seed is not the one that its id was made from"]


def _problems(stored: StoredSession, again: Replay) -> Iterator[str]:
    for step in again.changed_prompts[:1]:
        yield (
            f"{len(again.changed_prompts)} prompts differ from those of the replay, "
            f"first the {step.question.kind} of turn {step.question.turn}"
        )
    if unused := len(stored.calls) - len(again.steps):
        yield f"{unused} stored calls answer no question of the replay"
    turns = {turn.turn: turn for turn in stored.turns}
    for step, call in again.steps:
        yield from _mismatches(
            f"turn {call.turn} {call.kind}", call, {"unreadable": step.cause and step.cause.value}
        )
        if step.turn:
            expected = records.turn_record(stored.identity, step.turn, shown_risk(step.question.prompt.user))
            if (turn := turns.pop(call.turn, None)) is None:
                yield f"turn {call.turn} is missing"
            else:
                yield from _mismatches(f"turn {call.turn}", turn, expected)
    yield from (f"turn {number} is stored, but the replies do not reach it" for number in turns)
    yield from _mismatches("its", stored.row, records.progress_record(again.session))


def _mismatches(place: str, stored: Row, expected: Mapping[str, object]) -> Iterator[str]:
    for column, value in expected.items():
        if (found := getattr(stored, column)) != value:
            yield f"{place} {column} is stored as {found!r}, but the replay gives {value!r}"
