"""Running a grid in memory with a simulated player, for power and calibration."""

from squidtui.grid.schema import Grid
from squidtui.grid.sessions import grid_setups, identify, new_session
from squidtui.players.simulated import SimulatedPlayer
from squidtui.players.spec import ModelSpec
from squidtui_db import records, tidy
from squidtui_db.store import Record
from squidtui_engine.prompts import Kind
from squidtui_engine.reply import Reply

_BLANK = Reply("", None)


def simulate(
    grid: Grid, model: ModelSpec, replicate: int = 0, *, choices_only: bool = False
) -> tuple[list[Record], list[Record]]:
    """Give the rows of sessions.csv and turns.csv. Replicates after 0 use later seeds.

    `choices_only` gives the same choices sooner, with blank probes and self-reports, and no token counts.
    """
    player = SimulatedPlayer(model, count=not choices_only)
    sessions, turns = [], []
    shifted = grid.model_copy(update={"seed": grid.seed + replicate * grid.repetitions})
    for setup in grid_setups(shifted, model):
        identity, session = identify(grid.name, model, setup), new_session(setup)
        while questions := session.open_questions():
            blank = choices_only and questions[0].kind is not Kind.DECISION
            session.answer(questions[0], _BLANK if blank else player.reply_to(session, questions[0]))
        row = tidy.tidy_session(records.session_record(identity, setup) | records.progress_record(session))
        sessions.append(row)
        turns += [tidy.tidy_turn(row, records.turn_record(identity, turn, None)) for turn in session.turns]
    return sessions, turns
