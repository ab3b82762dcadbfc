"""Where each gamble stands in its staircase."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("staircase_pass", sa.Integer()))
    op.add_column("sessions", sa.Column("staircase_step", sa.Integer()))
