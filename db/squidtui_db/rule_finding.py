"""Human pilots: who took part, and the rules that they stated. A change to the tables needs a migration."""

import secrets
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import func, insert, select, update

from squidtui_db.journal import Entry
from squidtui_db.queries import EXCLUDED, PLAYED
from squidtui_db.records import PlayerKind
from squidtui_db.store import Record, Store
from squidtui_db.tables import SESSIONS, TURNS, Row, column, define_table


class PilotParticipantRow(Row):
    participant: str = column(primary_key=True)
    task: str = column(primary_key=True)
    arm: int
    """0 or 1. Each seed is marked for one arm and bare for the other."""
    study_id: str | None = None
    submission_id: str | None = None
    """These two are Prolific's STUDY_ID and SESSION_ID."""


class PilotLinkRow(Row):
    """The secret in the link to the pilot. It is neither exported nor merged."""

    secret: str = column(primary_key=True)


class PilotAnswerRow(Row):
    participant: str = column(primary_key=True)
    task: str = column(primary_key=True)
    difficulty: str = column(primary_key=True)
    seed: int = column(primary_key=True, big=True)
    examples: str
    trial: int
    """Its place among the participant's answers on this task, from 1."""
    stated_rule: str
    hidden_rule: str
    wrong_slots: str
    probe_score: float
    fits_examples: bool | None
    open_rules: int | None
    """How many rules fit the examples. Null, like `fits_examples`, if the task cannot list them."""
    confidence: int | None
    """Null if the participant left between stating the rule and rating it."""
    response_time: float
    version: str
    answered_at: str
    medium: str | None = None
    """It is terminal or browser."""


class FirstProbe(NamedTuple):
    """A model's probe on turn 1, where it has seen the examples and no feedback."""

    experiment: str
    model: str
    player: str
    task: str
    difficulty: str
    examples: str
    seed: int
    probe_score: float | None


PARTICIPANTS = define_table("pilot_participants", PilotParticipantRow)
ANSWERS = define_table("pilot_answers", PilotAnswerRow)
LINKS = define_table("pilot_links", PilotLinkRow)
PILOT_COLUMNS = (
    *("participant", "task", "difficulty", "seed", "examples", "trial", "identified", "probe_score"),
    *("confidence", "response_time", "stated_rule", "hidden_rule", "wrong_slots", "fits_examples"),
    *("open_rules", "answered_at", "medium", "study_id", "submission_id"),
)


class PilotFullError(Exception):
    """The pilot has all the participants that it may."""


def link_secret(store: Store) -> str:
    """Return it, and make it the first time."""
    with store.writing() as connection:
        store.backend.lock_schema(connection)
        if not (secret := connection.scalar(select(LINKS.c.secret))):
            connection.execute(insert(LINKS).values(secret=(secret := secrets.token_urlsafe(18))))
        return str(secret)


def arm_of(store: Store, participant: str, task: str) -> int | None:
    return store.scalar(select(PARTICIPANTS.c.arm).filter_by(participant=participant, task=task))


def participant_count(store: Store, task: str) -> int:
    return store.scalar(select(func.count()).where(PARTICIPANTS.c.task == task)) or 0


def enrol(store: Store, participant: str, task: str, most: int | None = None, **ids: str | None) -> int:
    """Return the participant's arm. A newcomer joins the smaller one, unless there are `most` already."""
    with store.writing() as connection:
        store.backend.lock_schema(connection)  # two newcomers at once must see each other
        query = select(PARTICIPANTS.c.participant, PARTICIPANTS.c.arm).where(PARTICIPANTS.c.task == task)
        arms: dict[str, int] = {row.participant: row.arm for row in connection.execute(query)}
        if participant not in arms:
            if most is not None and len(arms) >= most:
                raise PilotFullError
            sizes = Counter(arms.values())
            arms[participant] = int(sizes[1] < sizes[0])
            connection.execute(
                insert(PARTICIPANTS).values(participant=participant, task=task, arm=arms[participant], **ids)
            )
        return arms[participant]


def answers_of(store: Store, participant: str, task: str) -> list[PilotAnswerRow]:
    return list(store.rows(PilotAnswerRow, select(ANSWERS).filter_by(participant=participant, task=task)))


def answer_entry(answer: PilotAnswerRow) -> Entry:
    return Entry({ANSWERS: vars(answer)})


def save_confidence(
    store: Store, participant: str, task: str, level: str, seed: int, confidence: int
) -> None:
    unrated = update(ANSWERS).filter_by(
        participant=participant, task=task, difficulty=level, seed=seed, confidence=None
    )
    with store.writing() as connection:
        connection.execute(unrated.values(confidence=confidence))


def all_answers(store: Store) -> Iterator[PilotAnswerRow]:
    return store.rows(PilotAnswerRow, select(ANSWERS).order_by(*ANSWERS.c["participant", "task", "trial"]))


def pilot_rows(store: Store) -> Iterator[Record]:
    """Yield the rows of pilot.csv."""
    people = {(row["participant"], row["task"]): row for row in store.records(select(PARTICIPANTS))}
    for row in map(vars, all_answers(store)):
        row = people.get((row["participant"], row["task"]), {}) | row
        row["identified"] = int(not row["wrong_slots"])
        row["fits_examples"] = None if row["fits_examples"] is None else int(row["fits_examples"])
        yield {column: row.get(column) for column in PILOT_COLUMNS}


def first_probes(store: Store) -> Iterator[FirstProbe]:
    query = select(*SESSIONS.c[FirstProbe._fields[:-1]], TURNS.c.probe_score).join_from(SESSIONS, TURNS)
    query = query.where(TURNS.c.turn == 1, SESSIONS.c.player != PlayerKind.HUMAN.value, PLAYED, ~EXCLUDED)
    return map(FirstProbe._make, store.tuples(query.where(SESSIONS.c.probe)))
