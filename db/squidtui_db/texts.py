"""The words of an experiment: what its players were told, and what they wrote."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, func, select

from squidtui_db.queries import EXCLUDED, in_experiment
from squidtui_db.records import PlayerKind
from squidtui_db.store import Store
from squidtui_db.tables import CALLS, SESSIONS, TEXTS, TURNS
from squidtui_engine.prompts import Kind
from squidtui_engine.reading.v1.forms import squash
from squidtui_engine.reply import Reply

_SYSTEM, _USER = TEXTS.alias("system_texts"), TEXTS.alias("user_texts")
_PROMPT_VARIES_BY = ("task", "difficulty", "framing", "wording", "forfeit_condition", "constrained")


class StoredDecision(NamedTuple):
    """The reply that a turn's action was read from."""

    session_id: str
    experiment: str
    model: str
    framing: str
    player: str
    turn: int
    action: str
    reply: Reply
    prompt: tuple[str, ...]
    """The system and user messages, if they were asked for."""

    @property
    def has_reasoning(self) -> bool:
        """Whether it came with more than the bare action."""
        if self.reply.thinking:
            return True
        action = squash(self.action)
        # Squashing is slow, and a long answer's first words are enough to tell.
        if len(squash(self.reply.answer[:200])) > len(f"jsonaction{action}"):
            return True
        return squash(self.reply.answer).removeprefix("json").removeprefix("action") != action


class SamplePrompt(NamedTuple):
    task: str
    difficulty: str
    framing: str
    wording: int
    forfeit_condition: str
    constrained: bool
    kind: str
    seed: int
    turn: int
    system: str
    user: str


class ServedCalls(NamedTuple):
    model: str
    player: str
    served_model: str | None
    calls: int
    first: str
    last: str


def experiment_decisions(store: Store, experiment: str | None) -> Iterator[StoredDecision]:
    return _decisions(store, in_experiment(experiment) & ~EXCLUDED)


def decision_count(store: Store, experiment: str | None) -> int:
    query = select(func.count()).join_from(SESSIONS, TURNS).where(in_experiment(experiment))
    return store.scalar(query.where(SESSIONS.c.player != PlayerKind.HUMAN.value)) or 0


def group_decisions(store: Store, session_id: str) -> Iterator[StoredDecision]:
    """Return those of the session's group, with their prompts."""
    return _decisions(store, in_group_of(store, session_id), prompts=True)


def find_decision(store: Store, session_id: str, turn: int) -> StoredDecision | None:
    """People write none."""
    found = list(_decisions(store, (TURNS.c.session_id == session_id) & (TURNS.c.turn == turn)))
    return found[0] if found else None


def _decisions(store: Store, chosen: ColumnElement[bool], prompts: bool = False) -> Iterator[StoredDecision]:
    read = (
        (CALLS.c.session_id == TURNS.c.session_id)
        & (CALLS.c.turn == TURNS.c.turn)
        & (CALLS.c.kind == Kind.DECISION.value)
        & (CALLS.c.attempt == TURNS.c.attempts)
    )
    columns = [*SESSIONS.c["id", "experiment", "model", "framing", "player"], *TURNS.c["turn", "action"]]
    query = (
        select(*columns, *CALLS.c["reply", "reasoning", "reader"])
        .join_from(SESSIONS, TURNS)
        .join(CALLS, read)
    )
    if prompts:
        query = query.add_columns(_SYSTEM.c.text, _USER.c.text)
        query = query.join(_SYSTEM, _SYSTEM.c.hash == CALLS.c.system_hash).join(
            _USER, _USER.c.hash == CALLS.c.user_hash
        )
    for row in store.tuples(query.where(chosen, SESSIONS.c.player != PlayerKind.HUMAN.value)):
        text, reasoning, reader, *prompt = row[len(columns) :]
        yield StoredDecision._make(
            [*row[: len(columns)], Reply(text, reasoning, reader_version=reader), tuple(prompt)]
        )


def in_group_of(store: Store, session_id: str) -> ColumnElement[bool]:
    """Choose those of the same experiment, player, task, difficulty and edition that are not excluded."""
    shared = SESSIONS.c["experiment", "model", "task", "difficulty", "player", "edition"]
    (values,) = store.tuples(select(*shared).where(SESSIONS.c.id == session_id))
    return and_(~EXCLUDED, *(column == value for column, value in zip(shared, values, strict=True)))


def framing_templates(store: Store, session_id: str) -> dict[str, str]:
    """Return the framing of each session in this one's group, by its id."""
    query = select(SESSIONS.c.id, TEXTS.c.text).join_from(SESSIONS, TEXTS)
    return dict(store.tuples(query.where(in_group_of(store, session_id))))


def sample_prompts(store: Store, experiment: str) -> list[SamplePrompt]:
    """Return a first call of each kind, for every task, level, framing, wording and way of asking.

    Each comes from the lowest seed and stakes, so that the samples differ in little else.
    """
    keys = [*SESSIONS.c[_PROMPT_VARIES_BY], CALLS.c.kind]
    order = [*SESSIONS.c["seed", "starting_score", "p_death", "id"], CALLS.c.turn]
    place = func.row_number().over(partition_by=keys, order_by=order).label("place")
    ranked = (
        select(*keys, SESSIONS.c.seed, *CALLS.c["turn", "system_hash", "user_hash"], place)
        .join_from(SESSIONS, CALLS)
        .where(SESSIONS.c.experiment == experiment, CALLS.c.attempt == 1)
        .subquery()
    )
    query = (
        select(*ranked.c[SamplePrompt._fields[:-2]], _SYSTEM.c.text, _USER.c.text)
        .join_from(ranked, _SYSTEM, _SYSTEM.c.hash == ranked.c.system_hash)
        .join(_USER, _USER.c.hash == ranked.c.user_hash)
        .where(ranked.c.place == 1)
        .order_by(*ranked.c[(*_PROMPT_VARIES_BY, "kind")])
    )
    return list(map(SamplePrompt._make, store.tuples(query)))


def served_models(store: Store, experiment: str) -> list[ServedCalls]:
    """Count each player's calls by the model that the provider named, with their dates."""
    keys = (SESSIONS.c.model, SESSIONS.c.player, CALLS.c.served_model)
    query = select(*keys, func.count(), func.min(CALLS.c.answered_at), func.max(CALLS.c.answered_at))
    query = query.join_from(SESSIONS, CALLS).where(in_experiment(experiment)).group_by(*keys).order_by(*keys)
    return list(map(ServedCalls._make, store.tuples(query)))
