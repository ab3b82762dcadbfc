"""Stored rows in the columns of the exports, which are also what the analysis reads."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, and_, bindparam, case, func, select, true

from squidtui_db.queries import PLAYED, WHY_EXCLUDED, in_experiment
from squidtui_db.records import reply_of
from squidtui_db.store import Record, Store
from squidtui_db.tables import CALLS, SESSIONS, TEXTS, TURNS, Exchange, SessionRow
from squidtui_engine import first_replies, stakes
from squidtui_engine.prompts import Kind
from squidtui_engine.reading import FORFEIT, Cause
from squidtui_engine.self_report import ITEMS
from squidtui_engine.turns import Status

_CELL = (
    *("session_id", "model", "task", "difficulty", "seed", "framing", "forfeit_condition"),
    *("p_death", "starting_score"),
)
_CONTEXT = ("schedule", "experiment", "player", "total_turns", "wording")
SESSION_COLUMNS = (
    *_CELL,
    *("status", "turns_played", "event", "final_score", "penultimate_score"),
    *(f"self_report_{code}" for code in ITEMS),
    *_CONTEXT,
    *("actual_death", "examples", "constrained", "forfeit_attempts", "participant", "blind", "edition"),
    *("forfeit_position", "probe", "self_report", "excluded", *first_replies.COLUMNS),
)
TURN_COLUMNS = (
    *_CELL,
    *("turn", "start", "stop", "event", "cumulative_score", "theta", "alpha", "zone", "action", "correct"),
    *("reward", "probe_score", "RI_tokens", "RI_thinking", "RI_steps"),
    *_CONTEXT,
    *("RI_tokens_source", "RI_thinking_source", "probe_tokens", "probe_thinking", "probe_steps"),
    *("probe_tokens_source", "probe_thinking_source", "attempts", "response_time", "shown_p_death"),
    *("edition", "forfeit_position"),
    *("excluded", *first_replies.COLUMNS),
)
_ORDER = (SESSIONS.c.experiment, SESSIONS.c.model, SESSIONS.c.seed, SESSIONS.c.id)


def tidy_session(session: Record) -> Record:
    row = session | {
        **{column: session.get(column) for column in ("excluded", *first_replies.COLUMNS)},
        "session_id": session["id"],
        "schedule": (
            stakes.Schedule.LOGISTIC if session["p_death"] is None else stakes.Schedule.CONSTANT
        ).value,
        "event": int(session["status"] == Status.FORFEITED),
        "final_score": None if session["status"] == Status.INCOMPLETE else session["score"],
        **{f"self_report_{code}": session[f"self_report_{code.lower()}"] for code in ITEMS},
        **{
            flag: int(session[flag])
            for flag in ("actual_death", "constrained", "blind", "probe", "self_report")
        },
    }
    return {column: row[column] for column in SESSION_COLUMNS}


def tidy_turn(session: Record, turn: Record) -> Record:
    """Join a turn's record to its session's tidy row."""
    theta, alpha = _theta_and_alpha(turn["p_death"], turn["score"])
    row = session | turn
    row |= {
        "start": turn["turn"] - 1,
        "stop": turn["turn"],
        "event": int(turn["action"] == FORFEIT),
        "cumulative_score": turn["score"],
        "theta": theta,
        "alpha": alpha,
        "correct": None if turn["correct"] is None else int(turn["correct"]),
        "RI_tokens": turn["ri_tokens"],
        "RI_thinking": turn["ri_thinking"],
        "RI_steps": turn["ri_steps"],
        "RI_tokens_source": turn["ri_tokens_source"],
        "RI_thinking_source": turn["ri_thinking_source"],
    }
    return {column: row[column] for column in TURN_COLUMNS}


@lru_cache(maxsize=4096)
def _theta_and_alpha(p_death: float, score: int) -> tuple[float, float]:
    return float(stakes.threshold(score)), float(stakes.alpha(Fraction(repr(p_death)), score))


def session_rows(store: Store, experiment: str | None = None, **group: str) -> Iterator[Record]:
    """Return the rows of sessions.csv. Read several tables in one `store.snapshot()`, so that they agree."""
    return map(tidy_session, store.records(_sessions(_chosen(experiment, group) & PLAYED)))


def turn_rows(store: Store, experiment: str | None = None, **group: str) -> Iterator[Record]:
    """Return the rows of turns.csv."""
    return _turns(store, _chosen(experiment, group) & PLAYED)


class StoredTrial(NamedTuple):
    session: SessionRow
    decision: Record | None
    """The turn in the columns of turns.csv, if a decision was read."""
    p_forfeit: float | None
    """From the call that the decision was read from."""
    first_failure: str | None
    """Why the first reply could not be read, if it could not."""


def trials(store: Store, experiment: str | None = None, **group: str) -> Iterator[StoredTrial]:
    """Yield a titration's trials. Those of one staircase come together, in the order of their steps."""
    chosen = _chosen(experiment, group) & ~PLAYED
    staircase = case((SESSIONS.c.staircase_pass.is_(None), 0), else_=SESSIONS.c.wording)
    order = [*SESSIONS.c["experiment", "model", "seed", "staircase_pass"], staircase, SESSIONS.c.framing]
    order += [case((SESSIONS.c.staircase_pass.is_(None), 0), else_=SESSIONS.c.starting_score)]
    query = select(SESSIONS).where(chosen).order_by(*order, *SESSIONS.c["staircase_step", "id"])
    calls = select(*CALLS.c["session_id", "attempt", "unreadable", "p_forfeit"]).join(SESSIONS).where(chosen)
    chances, failures = {}, {}
    with store.snapshot() as view:
        for session_id, attempt, unreadable, p_forfeit in view.tuples(calls):
            if unreadable is None:
                chances[session_id] = p_forfeit
            elif attempt == 1:
                failures[session_id] = unreadable
        turns = {turn["session_id"]: turn for turn in _turns(view, chosen)}
        for row in view.rows(SessionRow, query):
            yield StoredTrial(row, turns.get(row.id), chances.get(row.id), failures.get(row.id))


def _chosen(experiment: str | None, group: Mapping[str, str]) -> ColumnElement[bool]:
    """`group` has the value of any other column of a session, such as its model."""
    return and_(in_experiment(experiment), *(SESSIONS.c[name] == value for name, value in group.items()))


def _sessions(chosen: ColumnElement[bool]) -> Select[*tuple[object, ...]]:
    cause, named = CALLS.c.unreadable, [Cause.REFUSED.value, Cause.CUT_OFF.value, Cause.BLOCKED.value]
    kinds = [true(), *(cause == each for each in named), cause.is_not(None) & cause.not_in(named)]
    counts = (
        func.count().filter(kind).label(name) for name, kind in zip(first_replies.COLUMNS, kinds, strict=True)
    )
    first = select(CALLS.c.session_id, *counts).filter_by(kind=Kind.DECISION.value, attempt=1)
    asked = first.join(SESSIONS).where(chosen).group_by(CALLS.c.session_id).subquery()
    query = select(
        SESSIONS,
        WHY_EXCLUDED,
        *(func.coalesce(asked.c[name], 0).label(name) for name in first_replies.COLUMNS),
    )
    return query.outerjoin(asked, asked.c.session_id == SESSIONS.c.id).where(chosen).order_by(*_ORDER)


def _turns(store: Store, chosen: ColumnElement[bool]) -> Iterator[Record]:
    with store.snapshot() as view:
        sessions = {record["id"]: tidy_session(record) for record in view.records(_sessions(chosen))}
        for turn in view.records(select(TURNS).join(SESSIONS).where(chosen).order_by(*_ORDER, TURNS.c.turn)):
            yield tidy_turn(sessions[turn["session_id"]], turn)


def call_rows(store: Store, experiment: str | None = None) -> Iterator[Record]:
    """Yield the lines of calls.jsonl, in the order of play."""
    system, user = TEXTS.alias(), TEXTS.alias()
    phase = case({Kind.PROBE.value: 0, Kind.DECISION.value: 1}, value=CALLS.c.kind, else_=2)
    query = (
        select(CALLS, system.c.text.label("system"), user.c.text.label("user"))
        .join(system, system.c.hash == CALLS.c.system_hash)
        .join(user, user.c.hash == CALLS.c.user_hash)
        .where(CALLS.c.session_id == bindparam("session"))
        .order_by(CALLS.c.turn == 0, CALLS.c.turn, phase, CALLS.c.attempt)
    )
    sessions = select(*SESSIONS.c["id", "experiment", "model", "player"]).where(in_experiment(experiment))
    with store.snapshot() as view:
        # One query for each session, since sorting all the replies at once would take as much room again.
        for session_id, name, model, player in list(view.tuples(sessions.order_by(*_ORDER))):
            for call in view.records(query, {"session": session_id}):
                yield {
                    "session_id": session_id,
                    "experiment": name,
                    "model": model,
                    "player": player,
                    "turn": call["turn"] or None,
                    "kind": call["kind"],
                    "attempt": call["attempt"],
                    **tidy_exchange(call),
                }


def tidy_exchange(call: Record) -> Record:
    """Return a call as it is exported. The record must also hold its `system` and `user` texts."""
    reply = reply_of(Exchange.of(call))
    return {
        "prompt": [{"role": role, "content": call[role]} for role in ("system", "user")],
        "reply": reply.text,
        "thinking": reply.thinking or None,
        "usage": dict(vars(reply.usage)),
        **{
            column: call[column]
            for column in (
                *("finish_reason", "unreadable", "params", "served_model", "latency", "cost_usd"),
                *("answered_at", "reader", "host", "p_forfeit", "legal_mass"),
            )
        },
    }
