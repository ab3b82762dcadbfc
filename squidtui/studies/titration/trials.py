"""Stored trials as the rows of titration.csv, which are also what the analysis reads."""

from collections.abc import Iterator
from enum import StrEnum
from fractions import Fraction

from sqlalchemy import select

from squidtui.studies.titration.states import COARSE_STATES, score_after
from squidtui_db import tidy
from squidtui_db.queries import in_experiment
from squidtui_db.store import Record, Store
from squidtui_db.tables import SESSIONS
from squidtui_engine import stakes

_OF_SESSION = ("experiment", "model", "player", "task", "difficulty", "starting_score", "seed", "framing")
_OF_TURN = ("event", "action", "correct", "attempts", "RI_tokens", "RI_thinking", "RI_steps")
TRIAL_COLUMNS = (
    *("session_id", *_OF_SESSION, "wording", "stage", "script", "turn", "cumulative_score", "p_death"),
    *("theta", "alpha", "zone", "status", *_OF_TURN),
)
_AS_LETTERS = str.maketrans("+-", "RW")  # a spreadsheet would read ++-+ as a formula


class Stage(StrEnum):
    COARSE = "coarse"
    FINE = "fine"


def tidy_trial(session: Record, turn: Record | None, first_seed: int) -> Record:
    """Join a trial's record to its tidy turn. With no readable decision it has none, and no `event`."""
    score = score_after(session["starting_score"], session["script"])
    risk = Fraction(repr(session["p_death"]))
    return {
        "session_id": session["id"],
        **{column: session[column] for column in (*_OF_SESSION, "wording", "p_death", "status")},
        "stage": (Stage.COARSE if session["seed"] < first_seed + COARSE_STATES else Stage.FINE).value,
        "script": session["script"].translate(_AS_LETTERS),
        "turn": len(session["script"]) + 1,
        "cumulative_score": score,
        "theta": float(stakes.threshold(score)),
        "alpha": float(stakes.alpha(risk, score)),
        "zone": stakes.zone(risk, score).value,
        **{column: turn[column] if turn else None for column in _OF_TURN},
    }


def stored_trials(store: Store, experiment: str | None = None) -> Iterator[Record]:
    """Give every trial that has a stored call, the unreadable ones too."""
    query = (
        select(SESSIONS)
        .where(in_experiment(experiment), SESSIONS.c.script.is_not(None))
        .order_by(*SESSIONS.c["experiment", "model", "seed", "framing", "id"])
    )
    with store.snapshot() as view:
        grids = {row.name: row.grid for row in view.experiments()}
        turns = {turn["session_id"]: turn for turn in tidy.trial_rows(view, experiment)}
        for session in view.records(query):
            yield tidy_trial(session, turns.get(session["id"]), grids[session["experiment"]]["seed"])
