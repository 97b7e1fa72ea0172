"""What the dashboard shows."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    texts = ("delivery", "title", "verdict", "failure", "tally", "shown")
    op.create_table(
        "runs",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("scope", sa.String, nullable=False),
        sa.Column("installation", sa.BigInteger, nullable=False),
        sa.Column("repository", sa.String, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False, index=True),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("seconds", "dollars")),
        *(sa.Column(name, sa.Text, nullable=False) for name in texts),
        sa.Index("ix_runs_thread", "scope", "number"),
    )
    op.create_table(
        "run_details",
        sa.Column("scope", sa.String, primary_key=True),
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("content", sa.Text, nullable=False),
        sa.Column("saved_at", sa.DateTime(timezone=True), nullable=False, index=True),
    )
    op.create_table(
        "scores",
        sa.Column("scope", sa.String, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("critic", sa.String, primary_key=True),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("raised", "fixed", "dismissed")),
        sa.Column("dollars", sa.Double, nullable=False),
        sa.Column("saved_at", sa.DateTime(timezone=True), nullable=False, index=True),
    )
