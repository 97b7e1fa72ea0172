"""What the server stores about itself, and the removal of what has expired or been uninstalled."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, func, or_, select, update

from planharden import limits
from planharden.store import tables
from planharden.store.sql import Sql
from planharden.store.tables import chores, heirs, repositories, workers


class Housekeeping:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    async def note_repository(self, installation: int, repository: int) -> None:
        await self._sql.run(self._sql.upsert(repositories, {"id": repository}, installation=installation))

    async def installation_of(self, repository: int) -> int | None:
        found = await self._sql.rows(select(repositories.c.installation).filter_by(id=repository))
        return next((row.installation for row in found), None)

    async def repositories_of(self, installation: int) -> list[int]:
        return [row.id for row in await self._sql.rows(select(repositories.c.id).filter_by(installation=installation))]

    async def known_repositories(self) -> set[int]:
        return {row.id for row in await self._sql.rows(select(repositories.c.id))}

    async def note_heir(self, repository: int, source: str) -> None:
        noting = self._sql.insert(heirs).values(source=source.lower(), scope=str(repository))
        await self._sql.run(noting.on_conflict_do_nothing())

    async def heirs_of(self, source: str) -> set[int]:
        return {int(row.scope) for row in await self._sql.rows(select(heirs.c.scope).filter_by(source=source.lower()))}

    async def forget(self, installation: int, repository: int) -> None:
        """Does nothing if the App has been installed on it again."""
        if await self.installation_of(repository) not in (None, installation):
            return
        await self._sql.run(
            *(
                delete(table).where(or_(table.c.scope == str(repository), table.c.scope.startswith(f"{repository}:")))
                for table in tables.SCOPED
            ),
            delete(repositories).filter_by(id=repository),
        )

    async def expire(self, now: datetime) -> None:
        brief = (tables.replies, tables.interruptions, tables.run_details)
        await self._sql.run(
            *(delete(table).where(table.c.saved_at < now - limits.KEPT) for table in brief),
            delete(tables.runs).where(tables.runs.c.started_at < now - limits.HISTORY_KEPT),
            *(delete(t).where(t.c.saved_at < now - limits.HISTORY_KEPT) for t in (tables.scores, tables.collisions)),
            delete(tables.spending).where(tables.spending.c.day < (now - limits.HISTORY_KEPT).date()),
            delete(workers).where(workers.c.expires_at < now - limits.KEPT),
        )

    async def renew(self, worker: str, seconds: float) -> None:
        """Postgres only. By its clock, since the machines' own may differ."""
        expires = func.now() + timedelta(seconds=seconds)
        await self._sql.run(self._sql.upsert(workers, {"id": worker}, expires_at=expires))

    async def living(self) -> set[str]:
        return {row.id for row in await self._sql.rows(select(workers.c.id).where(workers.c.expires_at > func.now()))}

    async def claim(self, chore: str, seconds: float, early: bool = False) -> str | None:
        """The chore's notes, to the one worker whose turn it is; None to the others."""
        now = datetime.now(UTC)
        due = now + timedelta(seconds=seconds)
        first = self._sql.insert(chores).values(name=chore, due_at=due, content="")
        claiming = first.on_conflict_do_update(
            index_elements=["name"], set_={"due_at": due}, where=None if early else chores.c.due_at <= now
        )
        return next((row.content for row in await self._sql.rows(claiming.returning(chores.c.content))), None)

    async def keep_notes(self, chore: str, content: str) -> None:
        await self._sql.run(update(chores).filter_by(name=chore).values(content=content))
