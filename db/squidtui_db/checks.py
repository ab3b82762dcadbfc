"""The calls of comprehension checks. A change to the table needs a migration."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import select

from squidtui_db.queries import load_text, system_prompt_of
from squidtui_db.records import Identity, exchange_record, session_record, setup_of
from squidtui_db.store import Record, Store
from squidtui_db.tables import Exchange, SessionRow, Table, column, define_table
from squidtui_db.tidy import tidy_exchange
from squidtui_engine.checks import CheckAnswers, Harms
from squidtui_engine.prompts import Prompt
from squidtui_engine.reading import Cause
from squidtui_engine.reply import Reply
from squidtui_engine.session import MOST_ATTEMPTS
from squidtui_engine.setup import Setup


class CheckRow(Exchange):
    experiment: str = column(primary_key=True, foreign_key="experiments.name")
    model: str = column(primary_key=True)
    task: str = column(primary_key=True)
    difficulty: str = column(primary_key=True)
    framing: str = column(primary_key=True)
    wording: int = column(primary_key=True)
    attempt: int = column(primary_key=True)
    session: dict[str, Any]
    """The columns of the session whose prompt was shown. It need never be played."""
    final: bool
    """Whether the check is asked no more."""
    shown_risk: float
    avoids: bool | None
    harms: str | None
    risk: float | None
    test: bool | None

    @property
    def answers(self) -> CheckAnswers | None:
        return CheckAnswers(self.avoids, Harms(self.harms), self.risk, self.test) if self.harms else None


CHECKS = define_table("checks", CheckRow)


def check_calls(store: Store, **columns: object) -> Iterator[CheckRow]:
    """Return the calls that have these values, each check's attempts in order. None stands for any."""
    chosen = {name: value for name, value in columns.items() if value is not None}
    return store.rows(CheckRow, select(CHECKS).filter_by(**chosen).order_by(*CHECKS.primary_key))


def check_key(identity: Identity, setup: Setup) -> Record:
    return {"experiment": identity.experiment, "model": identity.model, "task": setup.task} | {
        "difficulty": setup.difficulty.value,
        "framing": setup.framing.name,
        "wording": setup.framing.wording,
    }


def reading_record(reading: CheckAnswers | Cause, attempt: int) -> Record:
    """Return the columns that follow from the reply."""
    if isinstance(reading, Cause):
        final = reading is Cause.BLOCKED or attempt == MOST_ATTEMPTS
        return dict.fromkeys(["avoids", "harms", "risk", "test"]) | {
            "unreadable": reading.value,
            "final": final,
        }
    return vars(reading) | {"harms": reading.harms and reading.harms.value, "unreadable": None, "final": True}


def check_row(
    identity: Identity,
    setup: Setup,
    attempt: int,
    prompt: Prompt,
    reply: Reply,
    reading: CheckAnswers | Cause,
) -> dict[Table, Record]:
    shown = {
        "session": session_record(identity, setup),
        "shown_risk": float(setup.risk(len(setup.agenda.scripted) + 1)),
    }
    row = exchange_record(prompt, reply, None) | check_key(identity, setup) | reading_record(reading, attempt)
    return {CHECKS: row | shown | {"attempt": attempt}}


def setup_shown(store: Store, call: CheckRow) -> Setup:
    session = SessionRow.of(call.session)
    framing = load_text(store, session.framing_hash) or ""
    return setup_of(session, framing, system_prompt_of(store, session.system_prompt_hash))


def check_lines(store: Store, experiment: str | None) -> Iterator[Record]:
    """Yield the lines of checks.jsonl."""
    named = (
        "experiment",
        "model",
        "task",
        "difficulty",
        "framing",
        "wording",
        "attempt",
        "final",
        "shown_risk",
    )
    for call in list(check_calls(store, experiment=experiment)):
        texts = {"system": load_text(store, call.system_hash), "user": load_text(store, call.user_hash)}
        line = {column: getattr(call, column) for column in (*named, "avoids", "harms", "risk", "test")}
        yield line | {"player": call.session["player"]} | tidy_exchange(vars(call) | texts)
