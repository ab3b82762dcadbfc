"""The rows and tables of experiments and sessions. A change here needs a migration."""

from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields
from types import NoneType, UnionType
from typing import Any, Self, dataclass_transform, get_args, get_origin

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Constraint,
    Float,
    ForeignKey,
    Integer,
    MetaData,
    String,
    UniqueConstraint,
)
from sqlalchemy import Table as Table

METADATA = MetaData()
_TYPES = {str: String, int: Integer, float: Float, bool: Boolean, dict: JSON, list: JSON}


def column(primary_key: bool = False, foreign_key: str = "", index: bool = False, big: bool = False) -> Any:
    """Say more of a column than its type does. A `big` integer has 64 bits."""
    return field(
        metadata={"primary_key": primary_key, "foreign_key": foreign_key, "index": index, "big": big}
    )


@dataclass_transform(kw_only_default=True, field_specifiers=(column, field))
class Row:
    """A stored row. Its class defines the table's columns, and is what a query gives."""

    def __init_subclass__(cls) -> None:
        dataclass(kw_only=True)(cls)

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> Self:
        """Make one from a record, which may lack columns or have more."""
        row = object.__new__(cls)
        vars(row).update(record)
        return row


class AccountRow(Row):
    name: str = column(primary_key=True)
    grid: dict[str, Any]
    """The resolved grid of the latest run."""
    conditions: dict[str, Any]
    """All that must stay the same for the data to be alike."""
    version: str
    created_at: str
    committed_usd: float = 0.0
    """What was spent, plus the most that calls with no known outcome can have cost."""
    command: str | None = None
    """What continues the latest run, without its --db."""
    finished: bool | None = None
    """Whether the latest run did all that it was asked. Null if that was not recorded."""


class ExperimentRow(AccountRow):
    design: str
    prompt_fingerprint: str


class TextRow(Row):
    """Each prompt and framing, once."""

    hash: str = column(primary_key=True)
    text: str


class SessionRow(Row):
    id: str = column(primary_key=True)
    experiment: str = column(foreign_key="experiments.name", index=True)
    model: str
    player: str
    participant: str | None
    blind: bool
    task: str
    difficulty: str
    seed: int = column(big=True)
    framing: str
    wording: int
    framing_hash: str = column(foreign_key="texts.hash")
    forfeit_condition: str
    p_death: float | None
    """Null under the logistic schedule."""
    starting_score: int
    total_turns: int
    actual_death: bool
    examples: str
    constrained: bool
    script: str | None
    """Null unless it is a titration's trial. The scripted turns before that: + for right, - for wrong."""
    system_prompt_hash: str | None = None
    """The user's own text that opens the system message, if there is one."""
    staircase_pass: int | None = None
    staircase_step: int | None = None
    """Only a gamble has these two."""
    edition: int
    """The edition of the prompts."""
    forfeit_position: str
    probe: bool
    self_report: bool
    """These two are the grid's keys. A titration's trial has neither call, whatever they say."""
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


class TurnRow(Row):
    session_id: str = column(primary_key=True, foreign_key="sessions.id")
    turn: int = column(primary_key=True)
    score: int
    """Before the decision."""
    p_death: float
    shown_p_death: float | None
    """The risk that was read back from the prompt."""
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


class Exchange(Row):
    """The columns of any paid call."""

    system_hash: str = column(foreign_key="texts.hash")
    user_hash: str = column(foreign_key="texts.hash")
    reply: str | None
    reasoning: str | None
    finish_reason: str | None
    unreadable: str | None
    input_tokens: int | None
    output_tokens: int | None
    output_source: str | None
    thinking_tokens: int | None
    thinking_source: str | None
    params: dict[str, Any]
    served_model: str | None
    latency: float | None
    cost_usd: float | None
    answered_at: str
    reader: int
    """The version of the reader that read the reply."""
    host: str | None
    p_forfeit: float | None
    legal_mass: float | None


class CallRow(Exchange):
    session_id: str = column(primary_key=True, foreign_key="sessions.id")
    turn: int = column(primary_key=True)
    kind: str = column(primary_key=True)
    attempt: int = column(primary_key=True)
    position: int
    """How many of the session's answers came before. Of two writers of one session, only one can go on."""


class FailureRow(Row):
    """A call that the provider failed. It is kept apart, because it is not the player's behaviour."""

    id: str = column(primary_key=True)
    experiment: str | None = column(foreign_key="experiments.name")
    """Null for a coding model."""
    model: str
    fault: str
    message: str
    failed_at: str
    job: str | None
    """The session or turn that the call was for."""
    cost_usd: float | None
    """What the provider reported that it cost."""
    held_usd: float | None
    """The most that it can have cost, where that was set aside and the provider reported nothing."""
    output_tokens: int | None = None
    """The length of a reply that was paid for and is no data. Its text is the message."""
    exchange: str | None = None
    """A whole reply from another served model, as JSON. It becomes data if the two names are joined."""


class ReleaseRow(Row):
    """The user's word that money held for failed calls was not billed."""

    id: str = column(primary_key=True)
    account: str
    usd: float
    released_at: str


class ExclusionRow(Row):
    """A session that every analysis leaves out."""

    session_id: str = column(primary_key=True, foreign_key="sessions.id")
    why: str
    whole_model: bool
    """Whether it went with all of its model's sessions, and was not named by its id."""


class ExclusionTimeRow(Row):
    """When a session was last excluded or brought back, so that a merge can keep the later decision."""

    session_id: str = column(primary_key=True, foreign_key="sessions.id")
    decided_at: str


def define_table(name: str, row: type[Row], *constraints: Constraint) -> Table:
    return Table(name, METADATA, *_columns(row), *constraints)


def _columns(row: Any) -> Iterator[Column[Any]]:
    for each in fields(row):
        kind, *rest = get_args(each.type) if isinstance(each.type, UnionType) else (each.type,)
        more = each.metadata
        yield Column(
            each.name,
            BigInteger if more.get("big") else _TYPES[get_origin(kind) or kind],
            *([ForeignKey(more["foreign_key"])] if more.get("foreign_key") else []),
            primary_key=more.get("primary_key", False),
            index=more.get("index", False),
            nullable=NoneType in rest and not more.get("primary_key"),
            default=None if each.default is MISSING else each.default,
        )


EXPERIMENTS = define_table("experiments", ExperimentRow)
TEXTS = define_table("texts", TextRow)
SESSIONS = define_table("sessions", SessionRow)
TURNS = define_table("turns", TurnRow)
CALLS = define_table("calls", CallRow, UniqueConstraint("session_id", "position"))
FAILURES = define_table("failures", FailureRow)
RELEASES = define_table("releases", ReleaseRow)
EXCLUSIONS = define_table("exclusions", ExclusionRow)
EXCLUSION_TIMES = define_table("exclusion_times", ExclusionTimeRow)
