import asyncio
from datetime import UTC, date, datetime, timedelta

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import NullPool, create_engine

from planharden.state.thread import ThreadState
from planharden.store import tables
from planharden.store.database import Database
from planharden.store.housekeeping import Housekeeping
from planharden.store.sql import Sql, sqlite_url


def test_the_migrations_make_the_tables_that_the_code_uses(database_url):
    Sql.open(database_url).close()
    with create_engine(database_url, poolclass=NullPool).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


async def test_what_is_stored_survives_a_restart_and_stays_in_its_scope(tmp_path):
    url = sqlite_url(tmp_path / "a.sqlite")
    database = Database(sql := Sql.open(url))
    await database.save("1", 7, ThreadState(next_id=2))
    await database.save("1", 7, ThreadState(next_id=5))
    await database.put("1", "key", [{"type": "text", "text": "é"}])
    sql.close()
    database = Database(Sql.open(url))
    assert (await database.load("1", 7), await database.load("2", 7)) == (ThreadState(next_id=5), None)
    assert (await database.get("1", "key"), await database.get("2", "key")) == ([{"type": "text", "text": "é"}], None)


async def test_two_processes_cannot_both_take_the_last_of_a_budget(database_url):
    day, databases = date(2026, 1, 1), [Database(Sql.open(database_url)) for _ in range(2)]
    granted = await asyncio.gather(*(databases[n % 2].reserve(1, day, 1.0, 10.0) for n in range(40)))
    assert sum(granted) == 10
    assert [await databases[0].reserve(*key, 1.0, 10.0) for key in ((2, day), (1, date(2026, 1, 2)))] == [True, True]


async def test_replies_expire_after_two_weeks_and_casefiles_stay(database_url):
    sql = Sql.open(database_url)
    database, left = Database(sql), []
    await database.put("1", "key", [{"type": "text", "text": "a"}])
    await database.save("1", 7, ThreadState(next_id=2))
    for days in (13, 15):
        await Housekeeping(sql).expire(datetime.now(UTC) + timedelta(days=days))
        left.append((bool(await database.get("1", "key")), bool(await database.load("1", 7))))
    assert left == [(True, True), (False, True)]


async def test_one_worker_gets_a_chore_and_its_notes(database_url):
    store = Housekeeping(Sql.open(database_url))
    claims = await asyncio.gather(*(store.claim("chore", 60) for _ in range(8)))
    await store.keep_notes("chore", "so far")
    assert (claims.count(None), await store.claim("chore", 60, early=True)) == (7, "so far")
