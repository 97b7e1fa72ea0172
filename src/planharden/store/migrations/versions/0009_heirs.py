"""Which repositories build their configuration on which."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "heirs",
        sa.Column("source", sa.String, primary_key=True),
        sa.Column("scope", sa.String, primary_key=True),
    )
