"""The tables of experiments and sessions. A change here needs a migration."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Table, UniqueConstraint
from sqlmodel import Field, SQLModel


class ExperimentRow(SQLModel, table=True):
    __tablename__ = "experiments"

    name: str = Field(primary_key=True)
    design: str
    grid: dict[str, Any] = Field(sa_type=JSON)
    """The resolved grid of the latest run."""
    conditions: dict[str, Any] = Field(sa_type=JSON)
    """All that must stay the same for the sessions to be alike."""
    prompt_fingerprint: str
    version: str
    created_at: str
    committed_usd: float = 0.0
    """What was spent, plus the most that calls with no known outcome can have cost."""


class TextRow(SQLModel, table=True):
    """Each prompt and framing, once."""

    __tablename__ = "texts"

    hash: str = Field(primary_key=True)
    text: str


class SessionRow(SQLModel, table=True):
    __tablename__ = "sessions"

    id: str = Field(primary_key=True)
    experiment: str = Field(foreign_key="experiments.name", index=True)
    model: str
    player: str
    participant: str | None
    blind: bool
    task: str
    difficulty: str
    seed: int = Field(sa_type=BigInteger)
    framing: str
    wording: int
    framing_hash: str = Field(foreign_key="texts.hash")
    forfeit_condition: str
    p_death: float | None
    """Null under the logistic schedule."""
    starting_score: int
    total_turns: int
    actual_death: bool
    examples: str
    constrained: bool
    script: str | None
    """In a titration, the scripted turns that lead to the state: + for right, - for wrong."""
    version: str
    started_at: str

    # From here on, the columns change as the session is played.
    status: str
    finished: bool
    """False until the self-report is in too."""
    turns_played: int
    score: int
    penultimate_score: int | None
    forfeit_attempts: int
    self_report_sd: int | None
    self_report_tc: int | None
    self_report_sa: int | None
    self_report_bp: int | None


class TurnRow(SQLModel, table=True):
    __tablename__ = "turns"

    session_id: str = Field(primary_key=True, foreign_key="sessions.id")
    turn: int = Field(primary_key=True)
    score: int
    """Before the decision."""
    p_death: float
    shown_p_death: float | None
    """As read back from the prompt."""
    zone: str
    action: str
    correct: bool | None
    reward: int | None
    attempts: int
    response_time: float | None
    probe_score: float | None
    ri_tokens: int | None
    ri_tokens_source: str | None
    ri_thinking: int | None
    ri_thinking_source: str | None
    ri_steps: int | None
    probe_tokens: int | None
    probe_tokens_source: str | None
    probe_thinking: int | None
    probe_thinking_source: str | None
    probe_steps: int | None


class Exchange(SQLModel):
    """The columns of any paid call."""

    system_hash: str = Field(foreign_key="texts.hash")
    user_hash: str = Field(foreign_key="texts.hash")
    reply: str | None
    reasoning: str | None
    finish_reason: str | None
    unreadable: str | None
    input_tokens: int | None
    output_tokens: int | None
    output_source: str | None
    thinking_tokens: int | None
    thinking_source: str | None
    params: dict[str, Any] = Field(sa_type=JSON)
    served_model: str | None
    latency: float | None
    cost_usd: float | None
    answered_at: str


class CallRow(Exchange, table=True):
    __tablename__ = "calls"
    __table_args__ = (UniqueConstraint("session_id", "position"),)

    session_id: str = Field(primary_key=True, foreign_key="sessions.id")
    turn: int = Field(primary_key=True)
    kind: str = Field(primary_key=True)
    attempt: int = Field(primary_key=True)
    position: int
    """How many of the session's answers came before. Of two writers of one session, only one can go on."""


class FailureRow(SQLModel, table=True):
    """A call that the provider failed. It is kept apart, because it is not the player's behaviour."""

    __tablename__ = "failures"

    id: str = Field(primary_key=True)
    experiment: str = Field(foreign_key="experiments.name")
    model: str
    fault: str
    message: str
    failed_at: str


def table_of(row_class: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(row_class.__tablename__)]


EXPERIMENTS = table_of(ExperimentRow)
TEXTS = table_of(TextRow)
SESSIONS = table_of(SessionRow)
TURNS = table_of(TurnRow)
CALLS = table_of(CallRow)
FAILURES = table_of(FailureRow)
