"""The record of past jobs, which the dashboard reads."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, date, datetime
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Executable, Row, func, insert, select

from planharden.state.jobs import Details, JobRun, Score
from planharden.store.sql import Sql
from planharden.store.tables import run_details, runs, scores, spending

_COUNTS = ("raised", "fixed", "dismissed")


class History:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    async def add(self, run: JobRun, details: Details | None, scored: Sequence[Score]) -> None:
        """A score's counts replace the thread's earlier ones, and its dollars add to them."""
        now = datetime.now(UTC)
        statements: list[Executable] = [insert(runs).values(asdict(run))]
        if details:
            content = _codec().dump_json(details, exclude_defaults=True).decode()
            statements.append(insert(run_details).values(scope=run.scope, id=run.id, content=content, saved_at=now))
        if scored:
            thread = {"scope": run.scope, "number": run.number, "saved_at": now}
            adding = self._sql.insert(scores).values([thread | asdict(score) for score in scored])
            changes: dict[str, Any] = {name: adding.excluded[name] for name in (*_COUNTS, "saved_at") if run.verdict}
            changes["dollars"] = scores.c.dollars + adding.excluded.dollars
            statements.append(adding.on_conflict_do_update(index_elements=["scope", "number", "critic"], set_=changes))
        await self._sql.run(*statements)

    async def last_shown(self, scope: str, number: int) -> str:
        newest = select(runs.c.shown).filter_by(scope=scope, number=number).order_by(runs.c.started_at.desc())
        return next((row.shown for row in await self._sql.rows(newest.limit(1))), "")

    async def recent(self, failed: bool, most: int, skip: int = 0) -> list[JobRun]:
        chosen = select(runs).where((runs.c.failure != "") == failed).order_by(runs.c.started_at.desc())
        return list(map(_run, await self._sql.rows(chosen.offset(skip).limit(most))))

    async def one(self, run_id: str) -> tuple[JobRun, Details | None] | None:
        for row in await self._sql.rows(select(runs).filter_by(id=run_id)):
            kept = await self._sql.rows(select(run_details.c.content).filter_by(scope=row.scope, id=run_id))
            return _run(row), _codec().validate_json(kept[0].content) if kept else None
        return None

    async def scorecard(self, since: datetime) -> list[Score]:
        sums = select(scores.c.critic, *(func.sum(scores.c[name]).label(name) for name in (*_COUNTS, "dollars")))
        rows = await self._sql.rows(sums.where(scores.c.saved_at >= since).group_by(scores.c.critic))
        return [Score(row.critic, int(row.raised), int(row.fixed), int(row.dismissed), row.dollars) for row in rows]

    async def spent(self, since: date) -> dict[int, dict[date, float]]:
        """By installation, then by day."""
        found: dict[int, dict[date, float]] = {}
        for row in await self._sql.rows(select(spending).where(spending.c.day >= since)):
            found.setdefault(row.account, {})[row.day] = max(0.0, row.dollars)
        return found

    async def account_names(self) -> dict[int, str]:
        named = select(runs.c.installation, func.min(runs.c.repository).label("name")).group_by(runs.c.installation)
        return {row.installation: row.name.partition("/")[0] for row in await self._sql.rows(named)}


def _run(row: Row[Any]) -> JobRun:
    # SQLite gives times back without their zone.
    at = row.started_at.astimezone(UTC) if row.started_at.tzinfo else row.started_at.replace(tzinfo=UTC)
    return JobRun(**row._asdict() | {"started_at": at})


@cache
def _codec() -> TypeAdapter[Details]:
    return TypeAdapter(Details)
