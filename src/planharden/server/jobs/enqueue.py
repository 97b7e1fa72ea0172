"""Stores the jobs of deliveries that arrive together in one write."""

import asyncio
from collections.abc import Awaitable, Callable

from planharden.server.events import Job
from planharden.server.webhook import NotStoredError

# GitHub waits ten seconds for an answer.
_SECONDS = 5


class Intake:
    """One write is under way at a time, so a database that hangs holds one thread and no more."""

    def __init__(self, store: Callable[[list[Job]], Awaitable[None]]) -> None:
        self._store = store
        self._waiting: dict[asyncio.Future[str], Job] = {}
        self._writer: asyncio.Task[None] | None = None

    async def enqueue(self, job: Job) -> None:
        outcome: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._waiting[outcome] = job
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        await asyncio.wait([outcome], timeout=_SECONDS)
        self._waiting.pop(outcome, None)
        if failure := outcome.result() if outcome.done() else "the database did not answer":
            raise NotStoredError(failure)

    async def _write(self) -> None:
        while self._waiting:
            batch, self._waiting, failure = self._waiting, {}, ""
            try:
                await self._store(list(batch.values()))
            except Exception as error:  # noqa: BLE001 - whatever the database did, the answer is 503
                failure = type(error).__name__
            for outcome in batch:
                outcome.set_result(failure)
