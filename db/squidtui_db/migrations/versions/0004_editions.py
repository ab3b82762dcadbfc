"""The edition of each session and the reader of each call. Coding models get a table of their own.

It also records where FORFEIT was listed, each call's host, what failed calls cost, and the release of money
held for them.
The new columns have defaults that are true of all that format 0003 stored.
"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_CODERS = "FROM experiments WHERE design = 'coding'"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("edition", sa.Integer(), nullable=False, server_default="1"))
    op.add_column(
        "sessions", sa.Column("forfeit_position", sa.String(), nullable=False, server_default="last")
    )
    for table in ("calls", "coding_calls"):
        op.add_column(table, sa.Column("reader", sa.Integer(), nullable=False, server_default="1"))
        op.add_column(table, sa.Column("host", sa.String()))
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
