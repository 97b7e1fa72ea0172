"""The record of past jobs, which the dashboard reads."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime, time
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Executable, Row, and_, exists, false, func, insert, or_, select, update

from planharden.state.jobs import Attention, Details, JobRun, Score
from planharden.store.sql import Sql
from planharden.store.tables import run_details, runs, scores, spending

_COUNTS = ("raised", "fixed", "dismissed")
_WRONG = runs.c.attention.in_(("failed", "retrying", "queued"))


@dataclass(frozen=True)
class Search:
    # Any part of its name.
    repository: str = ""
    number: int = 0
    # That of the newest run, or "failed".
    verdict: str = ""
    # The thread had a run on one of these days.
    first_day: date | None = None
    last_day: date | None = None


class History:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    async def add(self, run: JobRun, details: Details | None, scored: Sequence[Score]) -> None:
        """A score's counts replace the thread's earlier ones, and its dollars add to them."""
        now = datetime.now(UTC)
        earlier = update(runs).filter_by(scope=run.scope, number=run.number, is_newest=True)
        statements: list[Executable] = [
            earlier.values(is_newest=False, attention=""),
            insert(runs).values(asdict(run) | {"is_newest": True}),
        ]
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

    async def newest(self, scope: str, number: int) -> JobRun | None:
        return next(iter(await self._runs(select(runs).filter_by(scope=scope, number=number, is_newest=True))), None)

    async def mark(self, run_ids: Sequence[str], attention: Attention) -> None:
        """A run that another has followed is left as it is."""
        await self._sql.run(update(runs).where(runs.c.id.in_(run_ids), runs.c.is_newest).values(attention=attention))

    async def causes(self) -> dict[str, int]:
        """How many threads need attention, by cause."""
        counts = select(runs.c.cause, func.count().label("threads")).where(_WRONG).group_by(runs.c.cause)
        return {row.cause: row.threads for row in await self._sql.rows(counts)}

    async def needing_attention(self, cause: str, most: int | None = None, run_id: str = "") -> list[JobRun]:
        chosen = select(runs).where(_WRONG, runs.c.cause == cause).order_by(runs.c.started_at.desc()).limit(most)
        return await self._runs(chosen.filter_by(id=run_id) if run_id else chosen)

    async def threads(self, search: Search, most: int, skip: int = 0) -> list[JobRun]:
        """The newest run of each."""
        chosen = select(runs).where(runs.c.is_newest, runs.c.number != 0, *_conditions(search))
        return await self._runs(chosen.order_by(runs.c.started_at.desc()).offset(skip).limit(most))

    async def rounds(self, threads: Sequence[JobRun]) -> dict[str, list[JobRun]]:
        """All the runs of each one's thread, oldest first, by its id."""
        same = or_(false(), *(and_(runs.c.scope == each.scope, runs.c.number == each.number) for each in threads))
        found = await self._runs(select(runs).where(same).order_by(runs.c.started_at))
        return {t.id: [run for run in found if (run.scope, run.number) == (t.scope, t.number)] for t in threads}

    async def _runs(self, statement: Executable) -> list[JobRun]:
        return list(map(_run, await self._sql.rows(statement)))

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
            found.setdefault(row.account, {})[row.day] = max(0.0, round(row.dollars, 6))
        return found

    async def account_names(self) -> dict[int, str]:
        named = select(runs.c.installation, func.min(runs.c.repository).label("name")).group_by(runs.c.installation)
        return {
            row.installation: row.name.partition("/")[0] for row in await self._sql.rows(named.where(runs.c.is_newest))
        }


def _conditions(search: Search) -> Iterator[ColumnElement[bool]]:
    if search.repository:
        yield runs.c.repository.icontains(search.repository, autoescape=True)
    if search.number:
        yield runs.c.number == search.number
    if search.verdict:
        yield runs.c.failure != "" if search.verdict == "failed" else runs.c.verdict == search.verdict
    if search.verdict == "incomplete":
        yield runs.c.failure == ""
    if search.first_day:
        yield runs.c.started_at >= datetime.combine(search.first_day, time.min, UTC)
    if search.last_day:
        other = runs.alias()
        first = datetime.combine(search.first_day or date(2000, 1, 1), time.min, UTC)
        within = other.c.started_at.between(first, datetime.combine(search.last_day, time.max, UTC))
        yield exists().where(other.c.scope == runs.c.scope, other.c.number == runs.c.number, within)


def _run(row: Row[Any]) -> JobRun:
    # SQLite gives times back without their zone.
    at = row.started_at.astimezone(UTC) if row.started_at.tzinfo else row.started_at.replace(tzinfo=UTC)
    return JobRun(**{name: value for name, value in row._asdict().items() if name != "is_newest"} | {"started_at": at})


@cache
def _codec() -> TypeAdapter[Details]:
    return TypeAdapter(Details)
