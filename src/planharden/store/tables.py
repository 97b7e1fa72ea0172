"""The tables. A change here needs a migration in migrations/versions/."""

from sqlalchemy import BigInteger, Column, Date, DateTime, Double, Index, MetaData, String, Table, Text

metadata = MetaData()

casefiles = Table(
    "casefiles",
    metadata,
    Column("scope", String, primary_key=True),
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("content", Text, nullable=False),
    Column("saved_at", DateTime(timezone=True), nullable=False),
)

replies = Table(
    "replies",
    metadata,
    Column("scope", String, primary_key=True),
    Column("key", String, primary_key=True),
    Column("content", Text, nullable=False),
    Column("saved_at", DateTime(timezone=True), nullable=False, index=True),
)

interruptions = Table(
    "interruptions",
    metadata,
    Column("scope", String, primary_key=True),
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("content", Text, nullable=False),
    Column("saved_at", DateTime(timezone=True), nullable=False),
)

spending = Table(
    "spending",
    metadata,
    Column("account", BigInteger, primary_key=True, autoincrement=False),
    Column("day", Date, primary_key=True),
    Column("dollars", Double, nullable=False),
)

repositories = Table(
    "repositories",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("installation", BigInteger, nullable=False, index=True),
)

workers = Table(
    "workers",
    metadata,
    Column("id", String, primary_key=True),
    Column("expires_at", DateTime(timezone=True), nullable=False),
)

chores = Table(
    "chores",
    metadata,
    Column("name", String, primary_key=True),
    Column("due_at", DateTime(timezone=True), nullable=False),
    Column("content", Text, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", String, primary_key=True),
    Column("scope", String, nullable=False),
    Column("installation", BigInteger, nullable=False),
    Column("repository", String, nullable=False),
    Column("number", BigInteger, nullable=False),
    Column("started_at", DateTime(timezone=True), nullable=False, index=True),
    *(Column(name, Double, nullable=False) for name in ("seconds", "dollars")),
    *(Column(name, Text, nullable=False) for name in ("delivery", "title", "verdict", "failure", "tally", "shown")),
    Index("ix_runs_thread", "scope", "number"),
)

run_details = Table(
    "run_details",
    metadata,
    Column("scope", String, primary_key=True),
    Column("id", String, primary_key=True),
    Column("content", Text, nullable=False),
    Column("saved_at", DateTime(timezone=True), nullable=False, index=True),
)

scores = Table(
    "scores",
    metadata,
    Column("scope", String, primary_key=True),
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("critic", String, primary_key=True),
    *(Column(name, BigInteger, nullable=False) for name in ("raised", "fixed", "dismissed")),
    Column("dollars", Double, nullable=False),
    Column("saved_at", DateTime(timezone=True), nullable=False, index=True),
)

plans = Table(
    "plans",
    metadata,
    Column("scope", String, primary_key=True),
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("plan", String, primary_key=True),
    Column("state", String, nullable=False),
    Column("content", Text, nullable=False),
)

collisions = Table(
    "collisions",
    metadata,
    Column("scope", String, primary_key=True),
    Column("pair", String, primary_key=True),
    Column("content", Text, nullable=False),
    Column("saved_at", DateTime(timezone=True), nullable=False),
)

# A scope is a repository's id, alone or followed by a colon and more. Uninstalling empties these of it.
SCOPED = [table for table in metadata.sorted_tables if "scope" in table.c]
