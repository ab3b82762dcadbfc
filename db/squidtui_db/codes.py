"""Codes of chains of thought: their tables, and their rows as exported."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import ColumnElement, Subquery, Table, delete, func, insert, select
from sqlmodel import Field

from squidtui_db.accounts import Account
from squidtui_db.journal import Entry
from squidtui_db.queries import in_experiment
from squidtui_db.records import exchange_record, now
from squidtui_db.store import Record, Store
from squidtui_db.tables import SESSIONS, TEXTS, TURNS, AccountRow, Exchange, Row, define_table
from squidtui_db.tidy import tidy_exchange
from squidtui_engine.prompts import Prompt
from squidtui_engine.reading import FORFEIT, Cause
from squidtui_engine.reply import Reply
from squidtui_engine.session import MOST_ATTEMPTS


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


class CodeRow(Row):
    """The categories are null where a model's answer was unreadable, or a person could not tell."""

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

    @property
    def code(self) -> Code | None:
        return code_of(vars(self))


class CodingCallRow(Exchange):
    coder: str = Field(primary_key=True)
    session_id: str = Field(primary_key=True, foreign_key="sessions.id")
    turn: int = Field(primary_key=True)
    attempt: int = Field(primary_key=True)


class CodingCall(CodingCallRow):
    """A stored call with the texts of its prompt."""

    experiment: str
    system: str
    user: str


CODES = define_table("codes", CodeRow)
CODING_CALLS = define_table("coding_calls", CodingCallRow)
CODERS = define_table("coders", AccountRow)


class CoderAccount(Account):
    """A coding model's account, whatever experiments it codes."""

    @property
    def table(self) -> Table:
        return CODERS

    @property
    def experiment(self) -> None:
        return None

    def __str__(self) -> str:
        return f"coder {self.name!r}"

    def calls(self, model: str | None = None) -> Subquery:
        return select(CODING_CALLS).filter_by(coder=self.name).subquery()


def coding_models(store: Store) -> dict[str, AccountRow]:
    return {row.name: row for row in store.rows(AccountRow, select(CODERS))}


_OF_SESSION = ("experiment", "model", "player", "task", "difficulty", "seed", "framing")
CODE_COLUMNS = (
    *("session_id", "turn", *_OF_SESSION, "zone", "event", "coder", "coder_kind"),
    *(category.value for category in Category),
    *("codebook", "coded_at"),
)


def _code_record(coder: Coder, place: Place, code: Code | None, codebook: str) -> Record:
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


def codes_by(store: Store, coder: Coder) -> dict[Place, CodeRow]:
    return {(row.session_id, row.turn): row for row in store.rows(CodeRow, select(CODES).where(_by(coder)))}


def model_codes(store: Store, experiment: str | None) -> Iterator[CodeRow]:
    query = select(CODES).join(SESSIONS).where(in_experiment(experiment))
    return store.rows(CodeRow, query.where(CODES.c.coder_kind == CoderKind.MODEL.value))


def attempts_by(store: Store, coder: Coder) -> dict[Place, int]:
    place = CODING_CALLS.c["session_id", "turn"]
    query = select(*place, func.max(CODING_CALLS.c.attempt)).filter_by(coder=coder.name).group_by(*place)
    return {(session_id, turn): attempts for session_id, turn, attempts in store.tuples(query)}


def is_final(reading: Code | Cause, attempt: int) -> bool:
    """Say whether a turn is asked no more after this reading."""
    return not isinstance(reading, Cause) or reading is Cause.BLOCKED or attempt == MOST_ATTEMPTS


def coding_entry(
    coder: Coder,
    place: Place,
    attempt: int,
    prompt: Prompt,
    reply: Reply,
    reading: Code | Cause,
    codebook: str,
) -> Entry:
    """Give a model's call, with its code if it was readable or there will be no other attempt."""
    code, cause = (None, reading.value) if isinstance(reading, Cause) else (reading, None)
    key = {"coder": coder.name, "session_id": place[0], "turn": place[1], "attempt": attempt}
    rows = {CODING_CALLS: exchange_record(prompt, reply, cause) | key}
    if is_final(reading, attempt):
        rows[CODES] = _code_record(coder, place, code, codebook)
    return Entry(rows, [prompt.system, prompt.user])


def replace_code(store: Store, coder: Coder, place: Place, code: Code | None, codebook: str) -> None:
    """Store a person's code, over any that they gave this turn before."""
    with store.writing() as connection:
        connection.execute(
            delete(CODES).where(_by(coder), CODES.c.session_id == place[0], CODES.c.turn == place[1])
        )
        connection.execute(insert(CODES).values(_code_record(coder, place, code, codebook)))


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


def coding_calls(store: Store, experiment: str | None = None) -> Iterator[CodingCall]:
    """Give each turn's attempts in order."""
    system, user = TEXTS.alias(), TEXTS.alias()
    return store.rows(
        CodingCall,
        select(CODING_CALLS, SESSIONS.c.experiment, system.c.text.label("system"), user.c.text.label("user"))
        .join_from(CODING_CALLS, SESSIONS)
        .join(system, system.c.hash == CODING_CALLS.c.system_hash)
        .join(user, user.c.hash == CODING_CALLS.c.user_hash)
        .where(in_experiment(experiment))
        .order_by(*CODING_CALLS.primary_key),
    )


def coding_call_rows(store: Store, experiment: str | None = None) -> Iterator[Record]:
    """Give the lines of coding_calls.jsonl."""
    for call in map(vars, coding_calls(store, experiment)):
        named = {column: call[column] for column in ("session_id", "experiment", "turn", "attempt", "coder")}
        yield named | {"coder_kind": CoderKind.MODEL.value} | tidy_exchange(call)
