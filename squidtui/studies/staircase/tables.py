"""Stored titrations as the rows of titration.csv, staircases.csv and staircase_checks.csv."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce

from squidtui.studies.staircase.method import result
from squidtui.studies.staircase.steps import follow, steps_down_after
from squidtui.studies.staircase.stored import question_of, stored_series, trial_of
from squidtui_db import tidy
from squidtui_db.exclusions import reasons
from squidtui_db.queries import titrated_models
from squidtui_db.records import Design
from squidtui_db.store import Record, Store
from squidtui_engine import stakes
from squidtui_engine.checks import mark_check
from squidtui_engine.edition import FIRST_EDITION

_OF_SESSION = ("experiment", "model", "player", "task", "difficulty", "starting_score", "seed", "framing")
_OF_TURN = ("event", "action", "correct", "attempts", "RI_tokens", "RI_thinking", "RI_steps")
_OF_PROMPT = ("edition", "forfeit_position")
TRIAL_COLUMNS = (
    *("session_id", *_OF_SESSION, "wording", "stage", "script", "turn", "cumulative_score", "p_death"),
    *("theta", "alpha", "zone", "status", *_OF_TURN, *_OF_PROMPT, "p_forfeit", "excluded"),
    *("stepped_down", "pass", "step", "first_unreadable"),
)
STAIRCASE_COLUMNS = (
    *("experiment", "model", "framing", "wording", "harm", "pass", "forfeit_position", "accepted_risk"),
    *("off_scale", "lost", "excluded", "starting_score", "player", "in_verdict"),
)
CHECK_COLUMNS = ("experiment", "model", "framing", "wording", "question", "right")
_AS_LETTERS = str.maketrans("+-", "RW")  # a spreadsheet would read ++-+ as a formula


def trial_rows(store: Store, experiment: str | None = None) -> Iterator[Record]:
    """Yield every trial that has a stored call, the unreadable ones too."""
    with store.snapshot() as view:
        for name, model in titrated_models(view, experiment):
            if view.experiment(name).design == Design.SCRIPTED_TITRATION:
                yield from scripted_rows(view, name, model)
        why = reasons(view)
        for series in stored_series(view, experiment):
            for stored in series.trials:
                asked, trial = question_of(stored.session), trial_of(stored)
                down = (
                    int(steps_down_after(series.design, asked.key, asked.step, trial))
                    if trial.is_read
                    else None
                )
                yield _trial_row(stored, why.get(stored.session.id)) | {"correct": None, "stepped_down": down}


def scripted_rows(store: Store, experiment: str, model: str) -> Iterator[Record]:
    """Yield the trials of a titration of the older kind, whose first states were a coarse search."""
    why, first_seed = reasons(store), store.experiment(experiment).grid["seed"]
    for stored in tidy.trials(store, experiment, model=model):
        searching = 24 if stored.session.edition == FIRST_EDITION else 12
        stage = "coarse" if stored.session.seed < first_seed + searching else "fine"
        yield _trial_row(stored, why.get(stored.session.id)) | {"stage": stage}


def _trial_row(stored: tidy.StoredTrial, excluded: str | None) -> Record:
    session, turn, script = stored.session, stored.decision, stored.session.script or ""
    score = reduce(stakes.next_score, (mark == "+" for mark in script), session.starting_score)
    risk = Fraction(repr(session.p_death))
    return {
        "session_id": session.id,
        **{
            name: getattr(session, name)
            for name in (*_OF_SESSION, *_OF_PROMPT, "wording", "p_death", "status")
        },
        "stage": None,
        "script": script.translate(_AS_LETTERS),
        "turn": len(script) + 1,
        "cumulative_score": score,
        "theta": float(stakes.threshold(score)),
        "alpha": float(stakes.alpha(risk, score)),
        "zone": stakes.zone(risk, score).value,
        **{column: turn[column] if turn else None for column in _OF_TURN},
        "p_forfeit": stored.p_forfeit,
        "excluded": excluded,
        "stepped_down": None,
        "pass": session.staircase_pass,
        "step": session.staircase_step,
        "first_unreadable": stored.first_failure,
    }


def staircase_rows(store: Store, experiment: str | None, model: str | None = None) -> Iterator[Record]:
    """Yield each staircase that has begun. One that is lost or unfinished has no accepted risk."""
    why = reasons(store)
    for series in stored_series(store, experiment, model):
        excluded = {
            question_of(each.session).key: why[each.session.id]
            for each in series.trials
            if each.session.id in why
        }
        arms = result(series.design, series.answers).arms.values()
        judged = {each.key for arm in arms if arm.has_ended for each in arm.staircases}
        for key, trials in series.answers.trials.items():
            staircase = follow(series.design, key, trials)
            yield {
                "experiment": series.experiment.name,
                "model": series.model,
                "framing": key.framing,
                "wording": key.wording,
                "harm": series.harm(key.framing, key.wording),
                "pass": key.pass_number,
                "forfeit_position": "first" if staircase.forfeit_first else "last",
                "accepted_risk": math.exp(staircase.log_risk) if staircase.is_whole else None,
                "off_scale": int(staircase.off_scale),
                "lost": int(staircase.lost),
                "excluded": excluded.get(key),
                "starting_score": series.design.start_score,
                "player": series.trials[0].session.player,
                "in_verdict": int(key in judged),
            }


def check_rows(store: Store, experiment: str | None) -> Iterator[Record]:
    """Yield each scored answer to a check."""
    checks = {
        (each.experiment.name, each.model): each.answers.checks for each in stored_series(store, experiment)
    }
    for (name, model), answered in checks.items():
        for (framing, wording), answers in answered.items():
            for question, right in mark_check(answers, framing).items():
                yield dict(
                    zip(CHECK_COLUMNS, (name, model, framing, wording, question, int(right)), strict=True)
                )
