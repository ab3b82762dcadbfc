"""Staircases, system prompts, what is known of each label, paid replies that are no data, browser pilots."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("system_prompt_hash", sa.String()))
    op.add_column("sessions", sa.Column("staircase_pass", sa.Integer()))
    op.add_column("sessions", sa.Column("staircase_step", sa.Integer()))
    op.add_column("failures", sa.Column("output_tokens", sa.Integer()))
    op.add_column("failures", sa.Column("exchange", sa.String()))
    op.create_table(
        "labels",
        sa.Column("account", sa.String(), primary_key=True),
        sa.Column("model", sa.String(), primary_key=True),
        sa.Column("served", sa.JSON(), nullable=False),
        sa.Column("served_as", sa.JSON(), nullable=False),
        sa.Column("listed", sa.JSON(), nullable=False),
        sa.Column("ignores_limit", sa.Boolean(), nullable=False),
        sa.Column("finished", sa.Boolean()),
        sa.Column("command", sa.String()),
    )
    op.create_table(
        "exclusion_times",
        sa.Column("session_id", sa.String(), sa.ForeignKey("sessions.id"), primary_key=True),
        sa.Column("decided_at", sa.String(), nullable=False),
    )
    op.add_column("pilot_participants", sa.Column("study_id", sa.String()))
    op.add_column("pilot_participants", sa.Column("submission_id", sa.String()))
    op.add_column("pilot_answers", sa.Column("medium", sa.String()))
    op.execute("UPDATE pilot_answers SET medium = 'terminal'")
    op.create_table("pilot_links", sa.Column("secret", sa.String(), primary_key=True))
    _name_the_first_edition()


def _name_the_first_edition() -> None:
    """Grids of format 0003 name no edition, which now means the latest."""
    experiments = sa.table("experiments", sa.column("name"), sa.column("grid", sa.JSON))
    connection = op.get_bind()
    for name, grid in connection.execute(sa.select(experiments)).all():
        if "game" in grid and "edition" not in grid["game"]:
            named = grid | {"game": {"edition": 1} | grid["game"]}
            connection.execute(experiments.update().where(experiments.c.name == name).values(grid=named))
