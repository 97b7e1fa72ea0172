from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from planharden.findings.casefile import Casefile
from planharden.store import tables
from planharden.store.database import Database, sqlite_url


def test_the_migrations_make_the_tables_that_the_code_uses(tmp_path):
    url = sqlite_url(tmp_path / "a.sqlite")
    Database.open(url).close()
    with create_engine(url).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


async def test_what_is_stored_survives_a_restart_and_stays_in_its_scope(tmp_path):
    url = sqlite_url(tmp_path / "a.sqlite")
    database = Database.open(url)
    await database.save("1", 7, Casefile(next_id=2))
    await database.save("1", 7, Casefile(next_id=5))
    await database.put("1", "key", [{"type": "text", "text": "é"}])
    database.close()
    database = Database.open(url)
    assert (await database.load("1", 7), await database.load("2", 7)) == (Casefile(next_id=5), None)
    assert (await database.get("1", "key"), await database.get("2", "key")) == ([{"type": "text", "text": "é"}], None)
