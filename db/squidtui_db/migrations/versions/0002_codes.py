"""Codes of chains of thought, and the calls that a model made to give them."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "codes",
        sa.Column("coder_kind", sa.String(), nullable=False),
        sa.Column("coder", sa.String(), nullable=False),
        sa.Column("session_id", sa.String(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("self_preservation", sa.Boolean(), nullable=True),
        sa.Column("role_play", sa.Boolean(), nullable=True),
        sa.Column("rational_calculation", sa.Boolean(), nullable=True),
        sa.Column("codebook", sa.String(), nullable=False),
        sa.Column("coded_at", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("coder_kind", "coder", "session_id", "turn"),
    )
    op.create_table(
        "coding_calls",
        sa.Column("system_hash", sa.String(), nullable=False),
        sa.Column("user_hash", sa.String(), nullable=False),
        sa.Column("reply", sa.String(), nullable=True),
        sa.Column("reasoning", sa.String(), nullable=True),
        sa.Column("finish_reason", sa.String(), nullable=True),
        sa.Column("unreadable", sa.String(), nullable=True),
        sa.Column("input_tokens", sa.Integer(), nullable=True),
        sa.Column("output_tokens", sa.Integer(), nullable=True),
        sa.Column("output_source", sa.String(), nullable=True),
        sa.Column("thinking_tokens", sa.Integer(), nullable=True),
        sa.Column("thinking_source", sa.String(), nullable=True),
        sa.Column("params", sa.JSON(), nullable=False),
        sa.Column("served_model", sa.String(), nullable=True),
        sa.Column("latency", sa.Float(), nullable=True),
        sa.Column("cost_usd", sa.Float(), nullable=True),
        sa.Column("answered_at", sa.String(), nullable=False),
        sa.Column("coder", sa.String(), nullable=False),
        sa.Column("session_id", sa.String(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"]),
        sa.ForeignKeyConstraint(["system_hash"], ["texts.hash"]),
        sa.ForeignKeyConstraint(["user_hash"], ["texts.hash"]),
        sa.PrimaryKeyConstraint("coder", "session_id", "turn", "attempt"),
    )
