"""What a job does. It is one idempotent step, so trying again means starting from the top."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

import structlog

from planharden.flows import commands, thread
from planharden.flows.services import Services
from planharden.flows.terms import Terms
from planharden.ports import GitHub, GitHubError
from planharden.server.events import Job

if TYPE_CHECKING:
    from planharden.github.access import App

log = structlog.get_logger()
T = TypeVar("T")

_WAITS = (0.5, 2, 10, 30, 120)
_LINK_WAIT = 3
_LONGEST_WAIT = 3700


class Worker:
    def __init__(self, app: "App", services: Services, debounce: float, waits: Sequence[float] = _WAITS) -> None:
        self._app = app
        self._waits = waits
        self.debounce = debounce
        self._services = services

    async def acknowledge(self, job: Job) -> bool:
        """Whether the thread is to be looked at. In doubt it is: that job asks for permission itself."""
        return (
            await self._attempt(
                job,
                lambda github: commands.acknowledge(
                    github, self._services.interruptions, job["comment"], job.get("inline", False)
                ),
            )
            is not False
        )

    async def look(self, job: Job) -> list[Job]:
        """Gives the jobs that are to follow."""
        started = time.monotonic()
        terms = Terms(
            thread_resolved=job.get("thread_resolved", False),
            voucher=job.get("voucher", ""),
            vouched=job.get("vouched", ""),
            label=job.get("label", ""),
            link_wait=min(_LINK_WAIT, self.debounce) if job.get("voucher") and not job.get("later") else 0,
        )
        services = self._services.for_installation(job["installation"])
        summary = await self._attempt(job, lambda github: thread.look(github, services, terms))
        if summary is None:
            await self._attempt(job, lambda github: thread.abandon(github, self._services, job["comment"]))
            return []
        verdict = summary.verdict if summary.reports else "no plan"
        log.info("looked", verdict=verdict, seconds=round(time.monotonic() - started, 2))
        for_map = job.copy()
        for_map.update({"number": summary.map, "comment": 0, "later": True, "voucher": "", "vouched": ""})
        for_map["passed_on"] = True
        return [for_map] if summary.map and not job.get("passed_on") else []

    async def _attempt(self, job: Job, work: Callable[[GitHub], Awaitable[T]]) -> T | None:
        """None if it failed for good. No exception leaves: the queue would store it, and it may hold a token."""
        structlog.contextvars.bind_contextvars(
            delivery=job["delivery"], repository=job["repository"], number=job["number"]
        )
        waits = list(self._waits)
        while True:
            try:
                async with self._app.thread(
                    job["installation"],
                    job["repository_id"],
                    job["repository"],
                    job["number"],
                    job["is_pull"],
                ) as github:
                    return await work(github)
            except GitHubError as error:
                if not (error.transient and waits and error.wait <= _LONGEST_WAIT):
                    log.error("job failed", reason=str(error))
                    return None
                log.warning("job will start again", reason=str(error))
                await asyncio.sleep(max(waits.pop(0), error.wait))
            except Exception:
                log.exception("job failed")
                return None
