"""Casefiles and replies in SQL. Queries are short and run in threads, off the event loop."""

import asyncio
import json
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from pydantic import TypeAdapter
from sqlalchemy import Engine, Table, create_engine, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from planharden.errors import InputError
from planharden.findings.casefile import Casefile, dump_casefile, load_casefile
from planharden.ports import Interruption
from planharden.store import tables

_INTERRUPTIONS = TypeAdapter(list[Interruption])
_INTERRUPTIONS_KEPT = 50


def sqlite_url(path: Path) -> str:
    """Creates the file, private to its owner and in WAL mode, so that readers never wait for a writer."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{path} cannot be opened ({error}). Set PLANHARDEN_DATA_DIR to another folder.") from None
    return f"sqlite:///{path}"


class Database:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @classmethod
    def open(cls, url: str) -> "Database":
        """Brings the schema up to date."""
        config = Config()
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        try:
            is_sqlite = url.startswith("sqlite")
            waiting = {"timeout": 30} if is_sqlite else {"connect_timeout": 10}
            engine = create_engine(url, connect_args=waiting, pool_pre_ping=not is_sqlite, hide_parameters=True)
            with engine.begin() as connection:
                # Processes that start together take turns; the number is arbitrary.
                connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else "SELECT pg_advisory_xact_lock(7420)")
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
        except CommandError:
            raise InputError("The database was written by a newer planharden, or by another program.") from None
        except SQLAlchemyError as error:
            reason = str(error.orig if isinstance(error, DBAPIError) else type(error).__name__).split("\n")[0]
            raise InputError(f"The database cannot be opened: {reason}") from None
        return cls(engine)

    def close(self) -> None:
        self._engine.dispose()

    async def load(self, scope: str, number: int) -> Casefile | None:
        content = await asyncio.to_thread(self._read, tables.casefiles, scope=scope, number=number)
        return load_casefile(content) if content else None

    async def save(self, scope: str, number: int, casefile: Casefile) -> None:
        content = dump_casefile(casefile).decode()
        await asyncio.to_thread(self._write, tables.casefiles, content, scope=scope, number=number)

    async def get(self, scope: str, key: str) -> list[dict[str, Any]] | None:
        content = await asyncio.to_thread(self._read, tables.replies, scope=scope, key=key)
        return list(json.loads(content)) if content else None

    async def put(self, scope: str, key: str, content: list[dict[str, Any]]) -> None:
        await asyncio.to_thread(self._write, tables.replies, json.dumps(content), scope=scope, key=key)

    async def interrupt(self, scope: str, number: int, interruption: Interruption) -> None:
        """A thread's commands are acknowledged one at a time, so nothing writes between this read and write."""
        kept = [*(await self.interruptions(scope, number))[-_INTERRUPTIONS_KEPT:], interruption]
        content = _INTERRUPTIONS.dump_json(kept).decode()
        await asyncio.to_thread(self._write, tables.interruptions, content, scope=scope, number=number)

    async def interruptions(self, scope: str, number: int) -> list[Interruption]:
        content = await asyncio.to_thread(self._read, tables.interruptions, scope=scope, number=number)
        return _INTERRUPTIONS.validate_json(content or "[]")

    async def reserve(self, account: int, day: date, dollars: float, limit: float) -> bool:
        return dollars <= limit and await asyncio.to_thread(self._spend, account, day, dollars, limit)

    async def correct(self, account: int, day: date, dollars: float) -> None:
        await asyncio.to_thread(self._spend, account, day, dollars, None)

    def _spend(self, account: int, day: date, dollars: float, limit: float | None) -> bool:
        """One statement tests and adds, so that no two processes can both take the last of a budget."""
        total = tables.spending.c.dollars + dollars
        statement = self._insert(tables.spending).values(account=account, day=day, dollars=dollars)
        adding = statement.on_conflict_do_update(
            index_elements=["account", "day"], set_={"dollars": total}, where=None if limit is None else total <= limit
        )
        with self._engine.begin() as connection:
            return connection.execute(adding.returning(tables.spending.c.account)).first() is not None

    def _insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self._engine.name == "sqlite" else postgresql.insert(table)

    def _read(self, table: Table, **key: str | int) -> str | None:
        with self._engine.connect() as connection:
            content: str | None = connection.scalar(select(table.c.content).filter_by(**key))
            return content

    def _write(self, table: Table, content: str, **key: str | int) -> None:
        values = {"content": content, "saved_at": datetime.now(UTC)}
        insert = self._insert(table)
        with self._engine.begin() as connection:
            connection.execute(
                insert.values(**key, **values).on_conflict_do_update(index_elements=list(key), set_=values)
            )
