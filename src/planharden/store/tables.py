"""The tables. A change here needs a migration in migrations/versions/."""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Date, DateTime, Double, Index, MetaData, String, Table, Text, false

metadata = MetaData()


def _documents(name: str, key: Column[Any], index_age: bool = False) -> Table:
    """A table of JSON texts, by scope and key."""
    return Table(
        name,
        metadata,
        Column("scope", String, primary_key=True),
        key,
        Column("content", Text, nullable=False),
        Column("saved_at", DateTime(timezone=True), nullable=False, index=index_age),
    )


casefiles = _documents("casefiles", Column("number", BigInteger, primary_key=True, autoincrement=False))
interruptions = _documents("interruptions", Column("number", BigInteger, primary_key=True, autoincrement=False))
rulings = _documents("rulings", Column("number", BigInteger, primary_key=True, autoincrement=False))
replies = _documents("replies", Column("key", String, primary_key=True), index_age=True)
run_details = _documents("run_details", Column("id", String, primary_key=True), index_age=True)
collisions = _documents("collisions", Column("pair", String, primary_key=True))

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

# The repository of the scope extends a file of the source, whose name is in lower case.
heirs = Table("heirs", metadata, Column("source", String, primary_key=True), Column("scope", String, primary_key=True))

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
    *(Column(name, Text, nullable=False, server_default="") for name in ("cause", "attention", "event")),
    Column("is_newest", Boolean, nullable=False, server_default=false()),
    Index("ix_runs_thread", "scope", "number"),
    Index("ix_runs_newest", "is_newest", "started_at"),
    Index("ix_runs_attention", "attention"),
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

# A scope is a repository's id, alone or followed by a colon and more. Uninstalling empties these of it.
SCOPED = [table for table in metadata.sorted_tables if "scope" in table.c]
