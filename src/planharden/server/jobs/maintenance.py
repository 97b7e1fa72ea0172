"""The chores that go on beside the jobs."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime

import structlog

from planharden import limits
from planharden.errors import StoreError
from planharden.git.cache import Cache
from planharden.github.access import App
from planharden.ports.github import GitHubError
from planharden.server.jobs.lease import Lease
from planharden.server.jobs.queue import Queue
from planharden.server.jobs.redelivery import redeliver_missed
from planharden.server.metrics import Metrics
from planharden.store.housekeeping import Housekeeping

log = structlog.get_logger()
Chore = Callable[[], Awaitable[None]]

_CATCH_UP_SECONDS = 60
_EXPIRY_SECONDS = 3600


@dataclass
class Upkeep:
    app: App
    queue: Queue
    store: Housekeeping
    cache: Cache
    lease: Lease | None
    metrics: Metrics
    # How often the queue and the cache are looked over.
    seconds: float
    _just_started: bool = True

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Runs the queue too, since the lease must be held from before its first job until after its last."""
        async with contextlib.AsyncExitStack() as stack:
            if self.lease:
                await self.lease.renew()
                stack.push_async_callback(_try, self.lease.give_up)
                stack.callback(_repeat(self.lease.renew, self.lease.seconds / 6).cancel)
            await stack.enter_async_context(self.queue.running())
            shared = [self._take_over] if self.lease else []
            for chore in (self.queue.mend, self._measure_queue, self._discard_uninstalled, *shared):
                stack.callback(_repeat(chore, self.seconds).cancel)
            stack.callback(_repeat(self._catch_up, _CATCH_UP_SECONDS).cancel)
            stack.callback(_repeat(self._expire, _EXPIRY_SECONDS).cancel)
            yield

    async def _take_over(self) -> None:
        await self.queue.take_over(self.store.living)

    async def _measure_queue(self) -> None:
        self.metrics.queue_age.set(await self.queue.age())

    async def _catch_up(self) -> None:
        early, self._just_started = self._just_started, False
        if (notes := await self.store.claim("catch-up", _CATCH_UP_SECONDS - 1, early)) is not None:
            await self.store.keep_notes("catch-up", await redeliver_missed(self.app, notes, time.time()))

    async def _expire(self) -> None:
        if await self.store.claim("expire", _EXPIRY_SECONDS - 1) is not None:
            now = datetime.now(UTC)
            await self.store.expire(now)
            await self.queue.expire(now - limits.KEPT)

    async def _discard_uninstalled(self) -> None:
        """Every machine has a cache of its own. A repository is noted before it is fetched."""
        held = await asyncio.to_thread(self.cache.held)
        for repository in held and held - await self.store.known_repositories():
            await asyncio.to_thread(self.cache.discard, repository)


def _repeat(chore: Chore, seconds: float) -> asyncio.Task[None]:
    async def forever() -> None:
        while True:
            await _try(chore)
            await asyncio.sleep(seconds)

    return asyncio.create_task(forever())


async def _try(chore: Chore) -> None:
    try:
        await chore()
    except (GitHubError, StoreError) as error:
        log.warning("chore failed", chore=chore.__name__.strip("_"), reason=str(error))
    except Exception:
        log.exception("chore failed", chore=chore.__name__.strip("_"))
