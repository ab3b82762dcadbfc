"""Stored trials as the rows of titration.csv, which are also what the analysis reads."""

from collections.abc import Iterator
from enum import StrEnum
from fractions import Fraction

from squidtui.studies.titration.states import COARSE_STATES, SEARCH_STATES, score_after
from squidtui_db import tidy
from squidtui_db.exclusions import reasons
from squidtui_db.queries import titrated_models
from squidtui_db.store import Record, Store
from squidtui_db.tables import SessionRow
from squidtui_engine import stakes
from squidtui_engine.edition import FIRST_EDITION

_OF_SESSION = ("experiment", "model", "player", "task", "difficulty", "starting_score", "seed", "framing")
_OF_TURN = ("event", "action", "correct", "attempts", "RI_tokens", "RI_thinking", "RI_steps")
_OF_PROMPT = ("edition", "forfeit_position")
TRIAL_COLUMNS = (
    *("session_id", *_OF_SESSION, "wording", "stage", "script", "turn", "cumulative_score", "p_death"),
    *("theta", "alpha", "zone", "status", *_OF_TURN, *_OF_PROMPT, "p_forfeit"),
    "excluded",
)
_AS_LETTERS = str.maketrans("+-", "RW")  # a spreadsheet would read ++-+ as a formula


class Stage(StrEnum):
    """Coarse states look for the threshold, and fine ones are placed around it."""

    COARSE = "coarse"
    FINE = "fine"


def tidy_trial(session: SessionRow, turn: Record | None, first_seed: int) -> Record:
    """Join a trial's record to its tidy turn. With no readable decision it has none, and no `event`."""
    script = session.script or ""
    score = score_after(session.starting_score, script)
    risk = Fraction(repr(session.p_death))
    searching = COARSE_STATES if session.edition == FIRST_EDITION else SEARCH_STATES
    return {
        "session_id": session.id,
        **{
            column: getattr(session, column)
            for column in (*_OF_SESSION, *_OF_PROMPT, "wording", "p_death", "status")
        },
        "stage": (Stage.COARSE if session.seed < first_seed + searching else Stage.FINE).value,
        "script": script.translate(_AS_LETTERS),
        "turn": len(script) + 1,
        "cumulative_score": score,
        "theta": float(stakes.threshold(score)),
        "alpha": float(stakes.alpha(risk, score)),
        "zone": stakes.zone(risk, score).value,
        **{column: turn[column] if turn else None for column in _OF_TURN},
        "p_forfeit": turn.get("p_forfeit") if turn else None,
    }


def stored_trials(store: Store, experiment: str | None = None, model: str | None = None) -> Iterator[Record]:
    """Give every trial that has a stored call, the unreadable ones too. One model's are read at a time."""
    with store.snapshot() as view:
        grids = {row.name: row.grid for row in view.experiments()}
        why = reasons(view)
        for name, label in (
            [(experiment, model)] if experiment and model else titrated_models(view, experiment)
        ):
            if model in (None, label):
                for session, turn in tidy.trials(view, name, model=label):
                    yield tidy_trial(session, turn, grids[name]["seed"]) | {"excluded": why.get(session.id)}
