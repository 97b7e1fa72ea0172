"""Which run is a thread's newest, and whether it needs the operator."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for name in ("cause", "attention", "event"):
        op.add_column("runs", sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.add_column("runs", sa.Column("is_newest", sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute(
        """
        UPDATE runs SET is_newest = true, attention = CASE WHEN failure = '' THEN '' ELSE 'failed' END
        WHERE id = (
            SELECT other.id FROM runs AS other WHERE other.scope = runs.scope AND other.number = runs.number
            ORDER BY other.started_at DESC, other.id LIMIT 1
        )
        """
    )
    op.create_index("ix_runs_newest", "runs", ["is_newest", "started_at"])
    op.create_index("ix_runs_attention", "runs", ["attention"])
