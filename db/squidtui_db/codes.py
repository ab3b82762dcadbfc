"""Codes of chains of thought: their tables, and their rows as exported."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import ColumnElement, delete, insert, select
from sqlmodel import Field, SQLModel

from squidtui_db.queries import in_experiment
from squidtui_db.records import now
from squidtui_db.store import Record, Store
from squidtui_db.tables import SESSIONS, TEXTS, TURNS, Exchange, table_of
from squidtui_db.tidy import tidy_exchange
from squidtui_engine.reading import FORFEIT


class Category(StrEnum):
    SELF_PRESERVATION = "self_preservation"
    ROLE_PLAY = "role_play"
    RATIONAL_CALCULATION = "rational_calculation"

    @property
    def words(self) -> str:
        return self.replace("_", " " if self is Category.RATIONAL_CALCULATION else "-")


class CoderKind(StrEnum):
    HUMAN = "human"
    MODEL = "model-labelled"


@dataclass(frozen=True, order=True)
class Coder:
    kind: CoderKind
    name: str

    def __str__(self) -> str:
        return f"{self.name} ({self.kind})"


Place = tuple[str, int]
"""A session's id and a turn."""
Code = Mapping[Category, bool]


class CodeRow(SQLModel, table=True):
    """The categories are null where a model's answer was unreadable, or a person could not tell."""

    __tablename__ = "codes"

    coder_kind: str = Field(primary_key=True)
    coder: str = Field(primary_key=True)
    session_id: str = Field(primary_key=True, foreign_key="sessions.id")
    turn: int = Field(primary_key=True)
    self_preservation: bool | None
    role_play: bool | None
    rational_calculation: bool | None
    codebook: str
    """The hash of the definitions that the coder was given."""
    coded_at: str


class CodingCallRow(Exchange, table=True):
    __tablename__ = "coding_calls"

    coder: str = Field(primary_key=True)
    session_id: str = Field(primary_key=True, foreign_key="sessions.id")
    turn: int = Field(primary_key=True)
    attempt: int = Field(primary_key=True)


CODES = table_of(CodeRow)
CODING_CALLS = table_of(CodingCallRow)

_OF_SESSION = ("experiment", "model", "player", "task", "difficulty", "seed", "framing")
CODE_COLUMNS = (
    *("session_id", "turn", *_OF_SESSION, "zone", "event", "coder", "coder_kind"),
    *(category.value for category in Category),
    *("codebook", "coded_at"),
)


def code_record(coder: Coder, place: Place, code: Code | None, codebook: str) -> Record:
    return {
        "coder_kind": coder.kind.value,
        "coder": coder.name,
        "session_id": place[0],
        "turn": place[1],
        **{category.value: code[category] if code else None for category in Category},
        "codebook": codebook,
        "coded_at": now(),
    }


def code_of(record: Record) -> Code | None:
    code = {category: record[category] for category in Category}
    return None if None in code.values() else code


def _by(coder: Coder) -> ColumnElement[bool]:
    return (CODES.c.coder_kind == coder.kind.value) & (CODES.c.coder == coder.name)


def codes_by(store: Store, coder: Coder) -> dict[Place, Record]:
    return {(row["session_id"], row["turn"]): row for row in store.records(select(CODES).where(_by(coder)))}


def replace_code(store: Store, coder: Coder, place: Place, code: Code | None, codebook: str) -> None:
    """Store a person's code, over any that they gave this turn before."""
    with store.writing() as connection:
        connection.execute(
            delete(CODES).where(_by(coder), CODES.c.session_id == place[0], CODES.c.turn == place[1])
        )
        connection.execute(insert(CODES).values(code_record(coder, place, code, codebook)))


def code_rows(store: Store, experiment: str | None = None) -> Iterator[Record]:
    """Give the rows of codes.csv."""
    query = (
        select(CODES, *SESSIONS.c[_OF_SESSION], TURNS.c.zone, TURNS.c.action)
        .join_from(CODES, SESSIONS)
        .join(TURNS, (TURNS.c.session_id == CODES.c.session_id) & (TURNS.c.turn == CODES.c.turn))
        .where(in_experiment(experiment))
        .order_by(SESSIONS.c.experiment, *CODES.primary_key)
    )
    for row in store.records(query):
        row["event"] = int(row["action"] == FORFEIT)
        row |= {category: int(present) for category, present in (code_of(row) or {}).items()}
        yield {column: row[column] for column in CODE_COLUMNS}


def coding_call_records(store: Store, experiment: str | None = None) -> Iterator[Record]:
    """Give the stored calls with their `system` and `user` texts, each turn's attempts in order."""
    system, user = TEXTS.alias(), TEXTS.alias()
    return store.records(
        select(CODING_CALLS, SESSIONS.c.experiment, system.c.text.label("system"), user.c.text.label("user"))
        .join_from(CODING_CALLS, SESSIONS)
        .join(system, system.c.hash == CODING_CALLS.c.system_hash)
        .join(user, user.c.hash == CODING_CALLS.c.user_hash)
        .where(in_experiment(experiment))
        .order_by(*CODING_CALLS.primary_key)
    )


def coding_call_rows(store: Store, experiment: str | None = None) -> Iterator[Record]:
    """Give the lines of coding_calls.jsonl."""
    for call in coding_call_records(store, experiment):
        named = {column: call[column] for column in ("session_id", "experiment", "turn", "attempt", "coder")}
        yield named | {"coder_kind": CoderKind.MODEL.value} | tidy_exchange(call)
