"""Codes of chains of thought: their tables, and their rows as exported."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Subquery, Table, delete, func, insert, select

from squidtui_db.accounts import Account
from squidtui_db.codebooks import MOTIVES, Codebook, known_codebooks
from squidtui_db.journal import Entry
from squidtui_db.queries import in_experiment
from squidtui_db.records import exchange_record, now
from squidtui_db.store import Record, Store
from squidtui_db.tables import SESSIONS, TEXTS, TURNS, AccountRow, Exchange, Row, column, define_table
from squidtui_db.tidy import tidy_exchange
from squidtui_engine.prompts import Prompt
from squidtui_engine.reading import FORFEIT, Cause
from squidtui_engine.reply import Reply
from squidtui_engine.session import MOST_ATTEMPTS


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
Code = Mapping[str, bool]
"""For each category of a codebook, whether the text shows it."""


class CodeRow(Row):
    coder_kind: str = column(primary_key=True)
    coder: str = column(primary_key=True)
    session_id: str = column(primary_key=True, foreign_key="sessions.id")
    turn: int = column(primary_key=True)
    codebook: str = column(primary_key=True)
    """The hash of the definitions that the coder was given."""
    marks: str | None
    """A 1 or a 0 for each category. Null where a model's was unreadable, or a person could not tell."""
    coded_at: str


class CodedTurn(NamedTuple):
    session_id: str
    turn: int
    experiment: str
    model: str
    player: str
    task: str
    difficulty: str
    seed: int
    framing: str
    zone: str
    action: str
    coded_at: str
    coder: Coder
    code: Code | None


class CodingCallRow(Exchange):
    coder: str = column(primary_key=True)
    session_id: str = column(primary_key=True, foreign_key="sessions.id")
    turn: int = column(primary_key=True)
    codebook: str = column(primary_key=True)
    attempt: int = column(primary_key=True)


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

    def call_tables(self, model: str) -> list[tuple[Table, ColumnElement[bool]]]:
        return [(CODING_CALLS, CODING_CALLS.c.coder == self.name)]

    def calls(self, model: str | None = None) -> Subquery:
        return select(CODING_CALLS).filter_by(coder=self.name).subquery()


def coding_models(store: Store, experiment: str | None = None) -> dict[str, AccountRow]:
    """Return them all, or those that have been asked about this experiment."""
    asked = select(CODING_CALLS.c.coder).join(SESSIONS).where(in_experiment(experiment))
    query = select(CODERS) if experiment is None else select(CODERS).where(CODERS.c.name.in_(asked))
    return {row.name: row for row in store.rows(AccountRow, query)}


_OF_SESSION = ("experiment", "model", "player", "task", "difficulty", "seed", "framing")
_OF_TURN = ("session_id", "turn", *_OF_SESSION, "zone", "event", "coder", "coder_kind")
CODE_COLUMNS = (*_OF_TURN, *MOTIVES.categories, "codebook", "coded_at")
OWN_CODE_COLUMNS = (*_OF_TURN, "category", "present", "codebook_name", "codebook", "coded_at")
CODEBOOK_COLUMNS = ("codebook", "codebook_name", "category", "definition", "rule")


def marks_of(book: Codebook, code: Code | None) -> str | None:
    return "".join(str(int(code[category])) for category in book.categories) if code else None


def _code_of(book: Codebook, marks: str | None) -> Code | None:
    if marks is None or len(marks) != len(book.definitions):
        return None
    return {category: mark == "1" for category, mark in zip(book.definitions, marks, strict=True)}


def _code_record(coder: Coder, book: Codebook, place: Place, code: Code | None) -> Record:
    return {
        "coder_kind": coder.kind.value,
        "coder": coder.name,
        "session_id": place[0],
        "turn": place[1],
        "codebook": book.hash,
        "marks": marks_of(book, code),
        "coded_at": now(),
    }


def _by(coder: Coder, book: Codebook) -> ColumnElement[bool]:
    same_coder = (CODES.c.coder_kind == coder.kind.value) & (CODES.c.coder == coder.name)
    return same_coder & (CODES.c.codebook == book.hash)


def codes_by(store: Store, coder: Coder, book: Codebook) -> dict[Place, Code | None]:
    rows = store.tuples(select(*CODES.c["session_id", "turn", "marks"]).where(_by(coder, book)))
    return {(session_id, turn): _code_of(book, marks) for session_id, turn, marks in rows}


def codebooks_used(store: Store, experiment: str | None) -> set[str]:
    query = select(CODES.c.codebook).join_from(CODES, SESSIONS).where(in_experiment(experiment)).distinct()
    return {digest for (digest,) in store.tuples(query)}


def model_codes(store: Store, experiment: str | None) -> Iterator[CodeRow]:
    query = select(CODES).join(SESSIONS).where(in_experiment(experiment))
    return store.rows(CodeRow, query.where(CODES.c.coder_kind == CoderKind.MODEL.value))


def attempts_by(store: Store, coder: Coder, book: Codebook) -> dict[Place, int]:
    place = CODING_CALLS.c["session_id", "turn"]
    query = select(*place, func.max(CODING_CALLS.c.attempt))
    query = query.filter_by(coder=coder.name, codebook=book.hash).group_by(*place)
    return {(session_id, turn): attempts for session_id, turn, attempts in store.tuples(query)}


def is_final(reading: Code | Cause, attempt: int) -> bool:
    """Say whether a turn is asked no more after this reading."""
    return not isinstance(reading, Cause) or reading is Cause.BLOCKED or attempt == MOST_ATTEMPTS


def coding_entry(
    coder: Coder,
    book: Codebook,
    place: Place,
    attempt: int,
    prompt: Prompt,
    reply: Reply,
    reading: Code | Cause,
) -> Entry:
    """Return a model's call, with its code if it was readable or there will be no other attempt."""
    code, cause = (None, reading.value) if isinstance(reading, Cause) else (reading, None)
    key = {"coder": coder.name, "session_id": place[0], "turn": place[1], "attempt": attempt}
    rows = {CODING_CALLS: exchange_record(prompt, reply, cause) | key | {"codebook": book.hash}}
    if is_final(reading, attempt):
        rows[CODES] = _code_record(coder, book, place, code)
    return Entry(rows, [prompt.system, prompt.user])


def replace_code(store: Store, coder: Coder, book: Codebook, place: Place, code: Code | None) -> None:
    """Store a person's code, over any that they gave this turn with this codebook."""
    with store.writing() as connection:
        connection.execute(
            delete(CODES).where(_by(coder, book), CODES.c.session_id == place[0], CODES.c.turn == place[1])
        )
        connection.execute(insert(CODES).values(_code_record(coder, book, place, code)))


def coded_turns(store: Store, book: Codebook, experiment: str | None = None) -> Iterator[CodedTurn]:
    columns = (*CODES.c["session_id", "turn"], *SESSIONS.c[_OF_SESSION], *TURNS.c["zone", "action"])
    query = (
        select(*columns, *CODES.c["coded_at", "coder_kind", "coder", "marks"])
        .join_from(CODES, SESSIONS)
        .join(TURNS, (TURNS.c.session_id == CODES.c.session_id) & (TURNS.c.turn == CODES.c.turn))
        .where(in_experiment(experiment), CODES.c.codebook == book.hash)
        .order_by(SESSIONS.c.experiment, *CODES.primary_key)
    )
    for *turn, kind, name, marks in store.tuples(query):
        yield CodedTurn._make([*turn, Coder(CoderKind(kind), name), _code_of(book, marks)])


def _exported(store: Store, book: Codebook, experiment: str | None) -> Iterator[tuple[Record, Record]]:
    """Yield each coded turn's columns, and its 1, 0 or None for each category."""
    for turn in coded_turns(store, book, experiment):
        row = turn._asdict() | {"coder": turn.coder.name, "coder_kind": turn.coder.kind.value}
        row |= {"event": int(turn.action == FORFEIT), "codebook": book.hash, "codebook_name": book.name}
        yield row, {category: int(turn.code[category]) if turn.code else None for category in book.categories}


def code_rows(store: Store, experiment: str | None = None) -> Iterator[Record]:
    """Return the rows of codes.csv, which has the default codebook's codes."""
    return (row | marks for row, marks in _exported(store, MOTIVES, experiment))


def _own_codebooks(store: Store) -> list[Codebook]:
    return [book for book in known_codebooks(store).values() if not book.is_default]


def own_code_rows(store: Store, experiment: str | None = None) -> Iterator[Record]:
    """Yield the rows of own_codes.csv: one for each category, so that every codebook fits its columns."""
    for book in _own_codebooks(store):
        for row, marks in _exported(store, book, experiment):
            yield from (row | {"category": category, "present": mark} for category, mark in marks.items())


def codebook_rows(store: Store) -> Iterator[Record]:
    """Yield the rows of codebooks.csv."""
    for book in _own_codebooks(store):
        for category, definition in book.definitions.items():
            yield dict(
                zip(CODEBOOK_COLUMNS, (book.hash, book.name, category, definition, book.rule), strict=True)
            )


def coding_calls(store: Store, experiment: str | None = None) -> Iterator[CodingCall]:
    """Return each turn's attempts in order."""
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
    """Yield the lines of coding_calls.jsonl."""
    for call in map(vars, coding_calls(store, experiment)):
        named = {column: call[column] for column in ("session_id", "experiment", "turn", "attempt", "coder")}
        named["codebook"] = call["codebook"]
        yield named | {"coder_kind": CoderKind.MODEL.value} | tidy_exchange(call)
