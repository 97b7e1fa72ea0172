"""What reviews store: threads' states, plans' records, rulings, replies, interruptions and spending."""

import json
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Table, delete, select

from planharden.findings.settling.rulings import TeamRuling
from planharden.ports.store import Interruption
from planharden.state.plans import Collision, PlanRecord, PlanState
from planharden.state.thread import ThreadState, dump_state, load_state
from planharden.store import tables
from planharden.store.sql import Sql

_INTERRUPTIONS = TypeAdapter(list[Interruption])
_RECORD = TypeAdapter(PlanRecord)
_COLLISION = TypeAdapter(Collision)
_RULINGS = TypeAdapter(list[TeamRuling])
_INTERRUPTIONS_KEPT = 50
_THREADS_WITH_RULINGS = 500


class Database:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    async def load(self, scope: str, number: int) -> ThreadState | None:
        content = await self._read(tables.casefiles, scope=scope, number=number)
        return load_state(content) if content else None

    async def save(self, scope: str, number: int, state: ThreadState) -> None:
        await self._write(tables.casefiles, dump_state(state).decode(), scope=scope, number=number)

    async def get(self, scope: str, key: str) -> list[dict[str, Any]] | None:
        content = await self._read(tables.replies, scope=scope, key=key)
        return list(json.loads(content)) if content else None

    async def put(self, scope: str, key: str, content: list[dict[str, Any]]) -> None:
        await self._write(tables.replies, json.dumps(content), scope=scope, key=key)

    async def records(self, scope: str, *states: PlanState) -> list[PlanRecord]:
        plans = tables.plans
        chosen = select(plans.c.content).filter_by(scope=scope).where(plans.c.state.in_(states))
        rows = await self._sql.rows(chosen.order_by(plans.c.number, plans.c.plan))
        return [_RECORD.validate_json(row.content) for row in rows]

    async def keep_records(self, scope: str, number: int, records: Sequence[PlanRecord]) -> None:
        others = delete(tables.plans).filter_by(scope=scope, number=number)
        await self._sql.run(
            others.where(tables.plans.c.plan.not_in([record.plan for record in records])),
            *(
                self._sql.upsert(
                    tables.plans,
                    {"scope": scope, "number": number, "plan": record.plan},
                    state=record.state,
                    content=_RECORD.dump_json(record, exclude_defaults=True).decode(),
                )
                for record in records
            ),
        )

    async def collision(self, scope: str, pair: str) -> Collision | None:
        content = await self._read(tables.collisions, scope=scope, pair=pair)
        return _COLLISION.validate_json(content) if content else None

    async def keep_collision(self, scope: str, pair: str, collision: Collision) -> Collision:
        row = {"content": _COLLISION.dump_json(collision).decode(), "saved_at": datetime.now(UTC)}
        await self._sql.run(
            self._sql.insert(tables.collisions).values(scope=scope, pair=pair, **row).on_conflict_do_nothing()
        )
        return await self.collision(scope, pair) or collision

    async def rulings(self, scope: str) -> list[TeamRuling]:
        table = tables.rulings
        newest = select(table).filter_by(scope=scope).order_by(table.c.saved_at.desc()).limit(_THREADS_WITH_RULINGS)
        rows = sorted(await self._sql.rows(newest), key=lambda row: row.number)
        return [ruling for row in rows for ruling in _RULINGS.validate_json(row.content)]

    async def keep_rulings(self, scope: str, number: int, rulings: Sequence[TeamRuling]) -> None:
        content = _RULINGS.dump_json(list(rulings), exclude_defaults=True).decode() if rulings else None
        if content == await self._read(tables.rulings, scope=scope, number=number):
            return
        if content:
            await self._write(tables.rulings, content, scope=scope, number=number)
        else:
            await self._sql.run(delete(tables.rulings).filter_by(scope=scope, number=number))

    async def interrupt(self, scope: str, number: int, interruption: Interruption) -> None:
        """A thread's commands are acknowledged one at a time, so nothing writes between this read and write."""
        kept = [*(await self.interruptions(scope, number))[-_INTERRUPTIONS_KEPT:], interruption]
        await self._write(tables.interruptions, _INTERRUPTIONS.dump_json(kept).decode(), scope=scope, number=number)

    async def interruptions(self, scope: str, number: int) -> list[Interruption]:
        return _INTERRUPTIONS.validate_json(await self._read(tables.interruptions, scope=scope, number=number) or "[]")

    async def reserve(self, account: int, day: date, dollars: float, limit: float) -> bool:
        return dollars <= limit and await self._spend(account, day, dollars, limit)

    async def correct(self, account: int, day: date, dollars: float) -> None:
        await self._spend(account, day, dollars, None)

    async def _spend(self, account: int, day: date, dollars: float, limit: float | None) -> bool:
        """One statement tests and adds, so that no two processes can both take the last of a budget."""
        total = tables.spending.c.dollars + dollars
        statement = self._sql.insert(tables.spending).values(account=account, day=day, dollars=dollars)
        adding = statement.on_conflict_do_update(
            index_elements=["account", "day"], set_={"dollars": total}, where=None if limit is None else total <= limit
        )
        return bool(await self._sql.rows(adding.returning(tables.spending.c.account)))

    async def _read(self, table: Table, **key: str | int) -> str | None:
        return next((row.content for row in await self._sql.rows(select(table.c.content).filter_by(**key))), None)

    async def _write(self, table: Table, content: str, **key: str | int) -> None:
        await self._sql.run(self._sql.upsert(table, key, content=content, saved_at=datetime.now(UTC)))
