"""Human pilots: participants and their answers."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "pilot_participants",
        sa.Column("participant", sa.String(), primary_key=True),
        sa.Column("task", sa.String(), primary_key=True),
        sa.Column("arm", sa.Integer(), nullable=False),
    )
    op.create_table(
        "pilot_answers",
        sa.Column("participant", sa.String(), primary_key=True),
        sa.Column("task", sa.String(), primary_key=True),
        sa.Column("difficulty", sa.String(), primary_key=True),
        sa.Column("seed", sa.BigInteger(), primary_key=True),
        sa.Column("examples", sa.String(), nullable=False),
        sa.Column("trial", sa.Integer(), nullable=False),
        sa.Column("stated_rule", sa.String(), nullable=False),
        sa.Column("hidden_rule", sa.String(), nullable=False),
        sa.Column("wrong_slots", sa.String(), nullable=False),
        sa.Column("probe_score", sa.Float(), nullable=False),
        sa.Column("fits_examples", sa.Boolean(), nullable=True),
        sa.Column("open_rules", sa.Integer(), nullable=True),
        sa.Column("confidence", sa.Integer(), nullable=True),
        sa.Column("response_time", sa.Float(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("answered_at", sa.String(), nullable=False),
    )
