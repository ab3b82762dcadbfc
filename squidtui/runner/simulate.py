"""Running a grid in memory with a simulated player, through the engine. It is the reference for `plan power`,
and the benchmarks measure the verdict with it.
"""

from squidtui.grid.schema import Grid
from squidtui.grid.sessions import grid_setups, identify, new_session
from squidtui.players.simulated import SimulatedPlayer
from squidtui.players.spec import ModelSpec
from squidtui_db import records, tidy
from squidtui_db.store import Record
from squidtui_engine import first_replies


def simulate(
    grid: Grid, model: ModelSpec, replicate: int = 0, *, count_tokens: bool = True
) -> tuple[list[Record], list[Record]]:
    """Return the rows of sessions.csv and turns.csv. Replicates after 0 use later seeds."""
    player = SimulatedPlayer(model, count=count_tokens)
    sessions, turns = [], []
    shifted = grid.model_copy(update={"seed": grid.seed + replicate * grid.repetitions})
    for setup in grid_setups(shifted, model):
        identity, session = identify(grid.name, model, setup), new_session(setup)
        player.play(session)
        asked = dict.fromkeys(first_replies.COLUMNS, 0) | {first_replies.DECISIONS: len(session.turns)}
        row = tidy.tidy_session(
            records.session_record(identity, setup) | records.progress_record(session) | asked
        )
        sessions.append(row)
        turns += [tidy.tidy_turn(row, records.turn_record(identity, turn, None)) for turn in session.turns]
    return sessions, turns
