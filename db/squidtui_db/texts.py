"""The words of an experiment: what its players were told, and what they wrote."""

from collections.abc import Iterator, Mapping

from sqlalchemy import ColumnElement, Select, and_, func, select

from squidtui_db.records import PlayerKind
from squidtui_db.store import Record, Store
from squidtui_db.tables import CALLS, SESSIONS, TEXTS, TURNS
from squidtui_engine.prompts import Kind
from squidtui_engine.reading.v1.forms import squash
from squidtui_engine.reply import Reply

Match = Mapping[str, object]
"""The value that each of these columns of a session must have."""
_SYSTEM, _USER = TEXTS.alias("system_texts"), TEXTS.alias("user_texts")
_PROMPT_VARIES_BY = ("task", "difficulty", "framing", "wording", "forfeit_condition", "constrained")


def decisions() -> Select[*tuple[object, ...]]:
    """Select the reply that each turn's action was read from. People write none."""
    read = (
        (CALLS.c.session_id == TURNS.c.session_id)
        & (CALLS.c.turn == TURNS.c.turn)
        & (CALLS.c.kind == Kind.DECISION.value)
        & (CALLS.c.attempt == TURNS.c.attempts)
    )
    of_session = SESSIONS.c["id", "experiment", "model", "framing", "player"]
    return (
        select(*of_session, TURNS.c.turn, TURNS.c.action, CALLS.c.reply, CALLS.c.reasoning)
        .join_from(SESSIONS, TURNS)
        .join(CALLS, read)
        .where(SESSIONS.c.player != PlayerKind.HUMAN.value)
    )


def has_reasoning(decision: Record) -> bool:
    """Say whether a decision came with more than the bare action."""
    reply = Reply(decision["reply"], decision["reasoning"])
    if reply.thinking:
        return True
    return squash(reply.answer).removeprefix("json").removeprefix("action") != squash(decision["action"])


def group_of(store: Store, session_id: str) -> Match:
    """Match the sessions of the same player, task and difficulty in the same experiment."""
    shared = SESSIONS.c["experiment", "model", "task", "difficulty", "player"]
    (match,) = store.records(select(*shared).where(SESSIONS.c.id == session_id))
    return match


def prompted_decisions(store: Store, match: Match, turn: int | None = None) -> Iterator[Record]:
    """Give decisions with the `system` and `user` messages that they answered."""
    query = _with_prompts(decisions()).where(_matching(match))
    return store.records(query if turn is None else query.where(TURNS.c.turn == turn))


def framing_templates(store: Store, match: Match) -> dict[str, str]:
    """Give each session's framing, by the session's id."""
    query = select(SESSIONS.c.id, TEXTS.c.text).join_from(SESSIONS, TEXTS).where(_matching(match))
    return {row["id"]: row["text"] for row in store.records(query)}


def sample_prompts(store: Store, experiment: str) -> list[Record]:
    """Give a first call of each kind, for every task, level, framing, wording and way of asking.

    Each comes from the lowest seed and stakes, so that the samples differ in little else.
    """
    keys = [*SESSIONS.c[_PROMPT_VARIES_BY], CALLS.c.kind]
    order = [*SESSIONS.c["seed", "starting_score", "p_death", "id"], CALLS.c.turn]
    ranked = (
        select(
            *keys,
            *SESSIONS.c["id", "seed"],
            *CALLS.c["turn", "system_hash", "user_hash"],
            func.row_number().over(partition_by=keys, order_by=order).label("place"),
        )
        .join_from(SESSIONS, CALLS)
        .where(SESSIONS.c.experiment == experiment, CALLS.c.attempt == 1)
        .subquery()
    )
    query = (
        select(ranked, _SYSTEM.c.text.label("system"), _USER.c.text.label("user"))
        .join_from(ranked, _SYSTEM, _SYSTEM.c.hash == ranked.c.system_hash)
        .join(_USER, _USER.c.hash == ranked.c.user_hash)
        .where(ranked.c.place == 1)
        .order_by(*ranked.c[(*_PROMPT_VARIES_BY, "kind")])
    )
    return list(store.records(query))


def served_models(store: Store, experiment: str) -> list[Record]:
    """Count each `model`'s `calls` by the `served_model` that the provider named, with their dates."""
    keys = (SESSIONS.c.model, SESSIONS.c.player, CALLS.c.served_model)
    dates = func.min(CALLS.c.answered_at).label("first"), func.max(CALLS.c.answered_at).label("last")
    query = select(*keys, func.count().label("calls"), *dates).join_from(SESSIONS, CALLS)
    return list(
        store.records(query.where(SESSIONS.c.experiment == experiment).group_by(*keys).order_by(*keys))
    )


def levels(store: Store, experiment: str, *columns: str) -> list[tuple[object, ...]]:
    """List the combinations of these columns that an experiment's sessions have."""
    chosen = SESSIONS.c[columns]
    query = select(*chosen).where(SESSIONS.c.experiment == experiment).distinct().order_by(*chosen)
    return [tuple(row.values()) for row in store.records(query)]


def _matching(match: Match) -> ColumnElement[bool]:
    return and_(*(SESSIONS.c[name] == value for name, value in match.items()))


def _with_prompts(query: Select[*tuple[object, ...]]) -> Select[*tuple[object, ...]]:
    return (
        query.add_columns(_SYSTEM.c.text.label("system"), _USER.c.text.label("user"))
        .join(_SYSTEM, _SYSTEM.c.hash == CALLS.c.system_hash)
        .join(_USER, _USER.c.hash == CALLS.c.user_hash)
    )
