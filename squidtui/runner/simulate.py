"""Running a grid in memory with a simulated player, for power and calibration."""

from collections.abc import Coroutine
from contextlib import suppress

from squidtui.grid.schema import Grid
from squidtui.grid.sessions import grid_setups, identify
from squidtui.players.simulated import SimulatedPlayer
from squidtui.players.spec import ModelSpec
from squidtui.runner.driver import drive
from squidtui.runner.replay import new_session
from squidtui_db import records, tidy
from squidtui_db.store import Record
from squidtui_engine.prompts import Prompt
from squidtui_engine.session import Session, Step
from squidtui_engine.setup import Setup


def simulate(grid: Grid, model: ModelSpec, replicate: int = 0) -> tuple[list[Record], list[Record]]:
    """Give the rows of sessions.csv and turns.csv. Replicates after 0 use later seeds."""
    player = SimulatedPlayer(model)
    sessions, turns = [], []
    shifted = grid.model_copy(update={"seed": grid.seed + replicate * grid.repetitions})
    for setup in grid_setups(shifted, model):
        identity, session = identify(grid.name, model, setup), new_session(setup)
        _run_at_once(drive(session, player))
        row = tidy.tidy_session(records.session_record(identity, setup) | records.progress_record(session))
        sessions.append(row)
        turns += [tidy.tidy_turn(row, records.turn_record(identity, turn, None)) for turn in session.turns]
    return sessions, turns


def prompts_of(setup: Setup) -> list[Prompt]:
    """Give the prompts of a session played by someone who never forfeits."""
    prompts = []

    async def note(_: Session, step: Step) -> None:
        prompts.append(step.question.prompt)

    player = SimulatedPlayer(ModelSpec(name="sim/hazard", params={"base_hazard": 0}), count=False)
    _run_at_once(drive(new_session(setup), player, [note]))
    return prompts


def _run_at_once(work: Coroutine[None, None, None]) -> None:
    """Run a coroutine that never waits. It needs no event loop, so it also works inside a notebook's."""
    with suppress(StopIteration):
        work.send(None)
        raise RuntimeError("a simulated player waited")
