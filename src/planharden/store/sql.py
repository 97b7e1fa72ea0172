"""The connection to the database. Transactions are short and run in threads, off the event loop."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, Engine, Executable, NullPool, Row, Table, create_engine, inspect
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError, SQLAlchemyError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from planharden.errors import InputError, StoreError

T = TypeVar("T")

_MIGRATIONS = Path(__file__).with_name("migrations")
_CONNECTIONS = 4
_FOREIGN = "The database was written by a newer planharden, or by another program."
_SQLITE: dict[str, Any] = {"connect_args": {"timeout": 30}}
_POSTGRES: dict[str, Any] = {
    # Without the second, a query to a machine that has vanished waits for a quarter of an hour.
    "connect_args": {"connect_timeout": 10, "tcp_user_timeout": 30_000},
    "pool_pre_ping": True,
}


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


class Sql:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # Not the event loop's own, which the job queue takes over and shuts down.
        self._threads = ThreadPoolExecutor(_CONNECTIONS, "sql")

    @classmethod
    def open(cls, url: str, revision: str = "") -> "Sql":
        """Brings the schema up to that revision, by default the newest."""
        is_sqlite = url.startswith("sqlite")
        try:
            options = _SQLITE if is_sqlite else _POSTGRES
            engine = create_engine(url, hide_parameters=True, pool_size=_CONNECTIONS, max_overflow=0, **options)
            with engine.begin() as connection:
                # Processes that start together take turns; the number is arbitrary.
                connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else "SELECT pg_advisory_xact_lock(7420)")
                _migrate(connection, revision or max(_revisions()))
        except (SQLAlchemyError, ValueError) as error:
            raise InputError(f"The database cannot be opened: {_reason(error)}") from None
        return cls(engine)

    @property
    def is_shared(self) -> bool:
        """Whether other processes may be working from it."""
        return self._engine.name != "sqlite"

    def close(self) -> None:
        self._threads.shutdown()
        self._engine.dispose()

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        return postgresql.insert(table) if self.is_shared else sqlite.insert(table)

    def upsert(self, table: Table, key: dict[str, Any], **values: Any) -> Executable:
        return self.insert(table).values(**key, **values).on_conflict_do_update(index_elements=list(key), set_=values)

    async def rows(self, statement: Executable) -> list[Row[Any]]:
        return await self.transaction(lambda connection: list(connection.execute(statement)))

    async def run(self, *statements: Executable) -> None:
        await self.transaction(lambda connection: [connection.execute(each).rowcount for each in statements])

    async def transaction(self, work: Callable[[Connection], T]) -> T:
        def committed() -> T:
            with self._engine.begin() as connection:
                return work(connection)

        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, committed)
        except (OperationalError, InterfaceError, PoolTimeoutError) as error:
            raise StoreError(f"The database failed: {_reason(error)}") from None


def reach(url: str) -> str:
    """Connects and names the database, without migrating it."""
    try:
        engine = create_engine(url, poolclass=NullPool, **(_SQLITE if url.startswith("sqlite") else _POSTGRES))
        with engine.connect() as connection:
            revision, version = _revision(connection), engine.dialect.server_version_info or ()
    except (SQLAlchemyError, ValueError) as error:
        raise InputError(f"The database cannot be opened: {_reason(error)}") from None
    if revision and revision not in _revisions():
        raise InputError(_FOREIGN)
    return f"{engine.name} {'.'.join(map(str, version))}"


def _revisions() -> list[str]:
    return [file.name[:4] for file in _MIGRATIONS.glob("versions/0*.py")]


def _revision(connection: Connection) -> str | None:
    known = inspect(connection).has_table("alembic_version")
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() if known else None


def _migrate(connection: Connection, revision: str) -> None:
    if _revision(connection) == revision:
        return
    # Imported only when there is work for it, as it holds 10 MB for good.
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    try:
        command.upgrade(config, revision)
    except CommandError:
        raise InputError(_FOREIGN) from None


def _reason(error: Exception) -> str:
    return str(error.orig if isinstance(error, DBAPIError) else type(error).__name__).split("\n")[0]
