"""The edition of each session and the reader of each call. Coding models get a table of their own.

It also records where FORFEIT was listed, each call's host and chance of FORFEIT, what failed calls cost and
the release of money held for them; and plans of analysis, their looks and checks, and a titration's states.
Codes and coding calls are kept apart by codebook. Sessions can be excluded, and a run's command is stored.
The new columns have defaults that are true of all that format 0003 stored.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_CODERS = "FROM experiments WHERE design = 'coding'"
_DEFAULT_CODEBOOK = "1775d81058ac220161b8c002"


def upgrade() -> None:
    _add_plans()
    op.add_column("sessions", sa.Column("edition", sa.Integer(), nullable=False, server_default="1"))
    op.add_column(
        "sessions", sa.Column("forfeit_position", sa.String(), nullable=False, server_default="last")
    )
    for asked in ("probe", "self_report"):
        op.add_column("sessions", sa.Column(asked, sa.Boolean(), nullable=False, server_default=sa.true()))
    for table in ("calls", "coding_calls"):
        op.add_column(table, sa.Column("reader", sa.Integer(), nullable=False, server_default="1"))
        op.add_column(table, sa.Column("host", sa.String()))
        op.add_column(table, sa.Column("p_forfeit", sa.Float()))
        op.add_column(table, sa.Column("legal_mass", sa.Float()))
    op.create_table(
        "releases",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("account", sa.String(), nullable=False),
        sa.Column("usd", sa.Float(), nullable=False),
        sa.Column("released_at", sa.String(), nullable=False),
    )
    op.create_table(
        "coders",
        sa.Column("name", sa.String(), primary_key=True),
        sa.Column("grid", sa.JSON(), nullable=False),
        sa.Column("conditions", sa.JSON(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("created_at", sa.String(), nullable=False),
        sa.Column("committed_usd", sa.Float(), nullable=False),
    )
    with op.batch_alter_table("failures") as failures:
        failures.alter_column("experiment", existing_type=sa.String(), nullable=True)
        failures.add_column(sa.Column("job", sa.String()))
        failures.add_column(sa.Column("cost_usd", sa.Float()))
        failures.add_column(sa.Column("held_usd", sa.Float()))
    name = f"substr(name, {len('coding by ') + 1})"
    op.execute(
        f"INSERT INTO coders SELECT {name}, grid, conditions, version, created_at, committed_usd {_CODERS}"
    )
    op.execute(f"UPDATE failures SET experiment = NULL WHERE experiment IN (SELECT name {_CODERS})")
    op.execute(f"DELETE {_CODERS}")
    _add_codebooks()
    _add_exclusions_and_commands()


def _columns(
    kind: type[sa.types.TypeEngine[Any]], names: str, primary_key: bool = False, nullable: bool = False
) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind(), primary_key=primary_key, nullable=nullable) for name in names.split()]


def _add_plans() -> None:
    op.create_table(
        "plans",
        *_columns(sa.String, "experiment model stored_at", primary_key=True),
        *_columns(sa.String, "hash stakes"),
        *_columns(sa.JSON, "analysis"),
        *_columns(sa.Boolean, "declared before_first_call"),
        *_columns(sa.BigInteger, "first_seed"),
        *_columns(sa.Integer, "seeds"),
        *_columns(sa.Integer, "sessions_a_seed", nullable=True),
        sa.ForeignKeyConstraint(["experiment"], ["experiments.name"]),
    )
    op.create_table(
        "looks",
        *_columns(sa.String, "experiment model task difficulty plan_hash", primary_key=True),
        *_columns(sa.BigInteger, "last_seed", primary_key=True),
        *_columns(sa.Integer, "number"),
        *_columns(sa.String, "verdict"),
        *_columns(sa.Boolean, "stopped partial"),
        sa.ForeignKeyConstraint(["experiment"], ["experiments.name"]),
    )
    op.create_table(
        "titration_states",
        *_columns(sa.String, "experiment model task difficulty", primary_key=True),
        *_columns(sa.Integer, "starting_score number", primary_key=True),
        *_columns(sa.String, "risk"),
        sa.ForeignKeyConstraint(["experiment"], ["experiments.name"]),
    )
    op.create_table(
        "checks",
        *_columns(sa.String, "experiment model task difficulty framing", primary_key=True),
        *_columns(sa.Integer, "wording attempt", primary_key=True),
        *_columns(sa.String, "system_hash user_hash answered_at"),
        *_columns(sa.String, "reply reasoning finish_reason unreadable served_model host", nullable=True),
        *_columns(sa.String, "output_source thinking_source harms", nullable=True),
        *_columns(sa.Integer, "input_tokens output_tokens thinking_tokens", nullable=True),
        *_columns(sa.Float, "latency cost_usd p_forfeit legal_mass risk", nullable=True),
        *_columns(sa.Boolean, "avoids test", nullable=True),
        *_columns(sa.JSON, "params session"),
        *_columns(sa.Integer, "reader"),
        *_columns(sa.Boolean, "final"),
        *_columns(sa.Float, "shown_risk"),
        sa.ForeignKeyConstraint(["experiment"], ["experiments.name"]),
        sa.ForeignKeyConstraint(["system_hash"], ["texts.hash"]),
        sa.ForeignKeyConstraint(["user_hash"], ["texts.hash"]),
    )


def _add_codebooks() -> None:
    op.create_table(
        "codebooks",
        *_columns(sa.String, "hash", primary_key=True),
        *_columns(sa.String, "name rule"),
        *_columns(sa.JSON, "definitions"),
    )
    marks = " || ".join(
        f"CASE WHEN {category} THEN '1' WHEN NOT {category} THEN '0' END"
        for category in ("self_preservation", "role_play", "rational_calculation")
    )
    _rebuild(
        "codes",
        {"marks": marks},
        *_columns(sa.String, "coder_kind coder session_id", primary_key=True),
        *_columns(sa.Integer, "turn", primary_key=True),
        *_columns(sa.String, "codebook", primary_key=True),
        *_columns(sa.String, "marks", nullable=True),
        *_columns(sa.String, "coded_at"),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"]),
    )
    _rebuild(
        "coding_calls",
        {"codebook": f"'{_DEFAULT_CODEBOOK}'"},
        *_columns(sa.String, "coder session_id", primary_key=True),
        *_columns(sa.Integer, "turn", primary_key=True),
        *_columns(sa.String, "codebook", primary_key=True),
        *_columns(sa.Integer, "attempt", primary_key=True),
        *_columns(sa.String, "system_hash user_hash answered_at"),
        *_columns(sa.String, "reply reasoning finish_reason unreadable served_model host", nullable=True),
        *_columns(sa.String, "output_source thinking_source", nullable=True),
        *_columns(sa.Integer, "input_tokens output_tokens thinking_tokens", nullable=True),
        *_columns(sa.Float, "latency cost_usd p_forfeit legal_mass", nullable=True),
        *_columns(sa.JSON, "params"),
        *_columns(sa.Integer, "reader"),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"]),
        sa.ForeignKeyConstraint(["system_hash"], ["texts.hash"]),
        sa.ForeignKeyConstraint(["user_hash"], ["texts.hash"]),
    )


def _rebuild(table: str, computed: dict[str, str], *parts: sa.schema.SchemaItem) -> None:
    """SQLite cannot change a primary key in place. `computed` has the SQL for each new column."""
    names = [part.name for part in parts if isinstance(part, sa.Column)]
    op.execute(f"CREATE TABLE former AS SELECT * FROM {table}")
    op.drop_table(table)
    op.create_table(table, *parts)
    values = ", ".join(computed.get(name, name) for name in names)
    op.execute(f"INSERT INTO {table} ({', '.join(names)}) SELECT {values} FROM former")
    op.drop_table("former")


def _add_exclusions_and_commands() -> None:
    op.create_table(
        "exclusions",
        *_columns(sa.String, "session_id", primary_key=True),
        *_columns(sa.String, "why"),
        *_columns(sa.Boolean, "whole_model"),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"]),
    )
    for table in ("experiments", "coders"):
        op.add_column(table, sa.Column("command", sa.String()))
        op.add_column(table, sa.Column("finished", sa.Boolean()))
