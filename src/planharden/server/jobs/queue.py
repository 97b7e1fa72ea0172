"""The durable queue, on DBOS. Workflow, step and queue names are stored with queued jobs: never rename them.

A job passes two queues. `admit` lets each installation have as many jobs under way as a worker can run, and `look` runs
those, one at a time for each thread. So another installation's job waits for a free slot, not for a whole backlog.
"""

import asyncio
import contextlib
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

import structlog
from dbos import DBOS, DBOSClient, DBOSConfig, DBOSPortableJSONSerializer, EnqueueOptions, WorkflowStatus

from planharden.server.events import Job, needs_acknowledging
from planharden.server.jobs import debounce
from planharden.server.jobs.worker import GIVEN_UP, Worker

log = structlog.get_logger()
T = TypeVar("T")

_APPLICATION = "planharden"
_ADMIT = "admit"
_LOOK = "look"
# Commands have a queue of their own, so that a reaction never waits behind a running review.
_ACKNOWLEDGE = "acknowledge"
# Several jobs that were stored as one.
_UNPACK = "unpack"
# DBOS's default version changes with the code, which would strand queued jobs at every upgrade.
_VERSION = "1"
_WAITING = ["DELAYED", "ENQUEUED"]
_UNFINISHED = [*_WAITING, "PENDING"]
_CRASHED = "MAX_RECOVERY_ATTEMPTS_EXCEEDED"
_JOBS_AT_ONCE = 20
_CRASHES_ALLOWED = 10
_DRAIN_SECONDS = 25
_POLL_SECONDS = 0.25
_REMOTE_POLL_SECONDS = 2

_list = partial(DBOS.list_workflows_async, load_output=False)


class Queue:
    def __init__(self, database_url: str, worker: Worker) -> None:
        if not database_url.startswith("sqlite"):
            # Without this, a write to a machine that has vanished waits for a quarter of an hour.
            database_url += f"{'&' if '?' in database_url else '?'}tcp_user_timeout=30000"
        self._url = database_url
        self._worker = worker
        # With no other worker, DBOS's own id makes it recover the last process's jobs at launch.
        self._executor = worker.lease.worker if worker.lease else "local"
        # The receiver has a connection of its own, which never waits behind the jobs' and fails without retrying.
        self._receiver = DBOSClient(
            system_database_url=database_url,
            serializer=DBOSPortableJSONSerializer(),
            application_name=_APPLICATION,
            system_database_pool_size=1,
            lazy=True,
            retry_connection_errors=False,
        )
        self._running: set[str] = set()
        self._idle: set[str] = set()
        self._awaited: dict[str, asyncio.Event] = {}
        self._draining = False

    async def enqueue(self, jobs: list[Job]) -> None:
        if len(jobs) == 1:
            options = self._options(jobs[0])
            await self._receiver.enqueue_async(options, jobs[0])
        else:
            options = _options(_UNPACK, _UNPACK)
            await self._receiver.enqueue_async(options, jobs)
        self._wake(options["queue_name"])

    async def _store(self, job: Job, name: str = "") -> str:
        options = self._options(job, name)
        handle = await DBOS.enqueue_workflow_with_options_async(options, job)
        self._wake(options["queue_name"])
        return handle.workflow_id

    def _options(self, job: Job, name: str = "") -> EnqueueOptions:
        name = name or (_ACKNOWLEDGE if needs_acknowledging(job) else _ADMIT)
        options = _options(name, str(job["installation"]) if name == _ADMIT else _thread(job))
        if name == _ADMIT:
            # Not the delivery id: redelivering an event whose job failed must run it again.
            # A repeat is harmless, since a job does only what is left to do.
            options["workflow_id"] = f"{_thread(job)}/{uuid.uuid4().hex}"
        if name != _LOOK and (delay := debounce.delay(job, self._worker.debounce)):
            options["delay_seconds"] = delay
        return options

    def _wake(self, queue: str) -> None:
        """With every slot taken, the next poll is soon enough."""
        if queue in (_ACKNOWLEDGE, _UNPACK) or len(self._awaited) < _JOBS_AT_ONCE:
            DBOS.wake_queue(queue)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        config: DBOSConfig = {
            "name": _APPLICATION,
            "system_database_url": self._url,
            "application_version": _VERSION,
            "executor_id": self._executor,
            # The default, pickle, would store whatever an exception carries.
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
            "sys_db_pool_size": 1 if self._url.startswith("sqlite") else 8,
        }
        DBOS(config=config)
        self._register()
        DBOS.launch()
        await DBOS.register_queue_async(
            _ADMIT, partition_worker_concurrency=_JOBS_AT_ONCE, polling_interval_sec=_POLL_SECONDS
        )
        for name in (_LOOK, _ACKNOWLEDGE, _UNPACK):
            await DBOS.register_queue_async(
                name, partition_concurrency=1, worker_concurrency=_JOBS_AT_ONCE, polling_interval_sec=_POLL_SECONDS
            )
        try:
            yield
        finally:
            self._draining = True
            log.info("draining", seconds=_DRAIN_SECONDS)
            for finished in self._awaited.values():
                finished.set()
            # On the event loop, this would block the very jobs that it waits for.
            await asyncio.to_thread(DBOS.destroy, workflow_completion_timeout_sec=_DRAIN_SECONDS)

    def _register(self) -> None:
        @DBOS.workflow(name=_UNPACK, max_recovery_attempts=None)
        async def unpack(jobs: list[Job]) -> None:
            with self._under_way():
                for job in jobs:
                    await self._store(job)

        @DBOS.workflow(name=_ADMIT, max_recovery_attempts=None)
        async def admit(job: Job) -> None:
            with self._under_way() as own_id:
                if not (job.get("later") and await _step("admit.gives_way", self._gives_way, job, own_id)):
                    await _step("admit.wait", self._wait_for, await self._store(job, _LOOK))

        @DBOS.workflow(name=_LOOK, max_recovery_attempts=_CRASHES_ALLOWED)
        async def look(job: Job) -> None:
            with self._under_way():
                for following in await _step("look.step", self._worker.look, job):
                    await self._store(following, _ADMIT)

        @DBOS.workflow(name=_ACKNOWLEDGE, max_recovery_attempts=_CRASHES_ALLOWED)
        async def acknowledge(job: Job) -> None:
            with self._under_way():
                for following in await _step("acknowledge.step", self._worker.acknowledge, job):
                    await self._store(following)

    async def take_over(self, living: Callable[[], Awaitable[set[str]]]) -> None:
        """A worker is known to be alive before it takes a job, so the jobs are listed first."""
        under_way = await _list(status="PENDING", load_input=False)
        dead = {each.executor_id or "" for each in under_way} - await living() - {self._executor}
        if dead and (taken := await DBOS.recover_workflows_async(sorted(dead))):
            log.warning("took over jobs", count=len(taken))

    async def mend(self) -> None:
        """Queues again what DBOS let drop, as it does when a full disk keeps it from recording a job's progress."""
        own = await _list(status="PENDING", executor_id=self._executor)
        # A job is idle for a moment between being taken and being started, so it must be seen so twice.
        before, self._idle = self._idle, {each.workflow_id for each in own} - self._running
        dropped = [each for each in own if each.workflow_id in before & self._idle]
        for each in dropped + await _list(status=["ERROR", _CRASHED]):
            for job in _jobs_of(each):
                await self._store({**job, "tries": GIVEN_UP, "acknowledged": True} if each.status == _CRASHED else job)
                log.warning("queued again", delivery=job["delivery"], was=each.status)
            await DBOS.delete_workflow_async(each.workflow_id)

    async def age(self) -> float:
        """The seconds for which the oldest job that is due has waited."""
        oldest = await _list(status="ENQUEUED", limit=50, load_input=False)
        due = [max(each.created_at or 0, each.delay_until_epoch_ms or 0) / 1000 for each in oldest]
        return max([0.0, *(time.time() - moment for moment in due)])

    async def expire(self, before: datetime) -> None:
        while old := await _list(status="SUCCESS", end_time=before.isoformat(), limit=500, load_input=False):
            await DBOS.delete_workflows_async([each.workflow_id for each in old])

    async def _gives_way(self, job: Job, own_id: str) -> bool:
        """Whether a newer job for the thread stands for this one. That job is told when the burst began."""
        listed = await _list(name=_ADMIT, status=_UNFINISHED, workflow_id_prefix=f"{_thread(job)}/")
        listed.sort(key=lambda each: (each.created_at, each.workflow_id))
        own, *newer = listed[[each.workflow_id for each in listed].index(own_id) :]
        began = (own.attributes or {}).get("began", (own.created_at or 0) / 1000)
        heirs = [each for each in newer if debounce.stands_for(_jobs_of(each)[0], job)]
        if not heirs or not debounce.may_give_way(job, self._worker.debounce, time.time() - began):
            return False
        await DBOS.update_workflow_attributes_async(heirs[0].workflow_id, {"began": began})
        return True

    async def _wait_for(self, look: str) -> None:
        """A look that runs here says when it is done. One that runs elsewhere must be asked after."""
        finished = self._awaited[look] = asyncio.Event()
        try:
            while not (self._draining or finished.is_set()):
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(finished.wait(), _REMOTE_POLL_SECONDS)
                if not (finished.is_set() or look in self._running or await _is_unfinished(look)):
                    return
        finally:
            del self._awaited[look]

    @contextlib.contextmanager
    def _under_way(self) -> Iterator[str]:
        own_id = DBOS.workflow_id or ""
        self._running.add(own_id)
        try:
            yield own_id
        finally:
            self._running.discard(own_id)
            if own_id in self._awaited:
                self._awaited[own_id].set()


async def _step(name: str, work: Callable[..., Coroutine[Any, Any, T]], *arguments: object) -> T:
    return await DBOS.run_step_async({"name": name}, work, *arguments)


async def _is_unfinished(workflow: str) -> bool:
    return bool(await _list(workflow_ids=[workflow], status=_UNFINISHED, load_input=False))


def _thread(job: Job) -> str:
    return f"{job['repository_id']}#{job['number']}"


def _jobs_of(workflow: WorkflowStatus) -> list[Job]:
    assert workflow.input
    argument = workflow.input["args"][0]
    return list(argument) if workflow.name == _UNPACK else [argument]


def _options(name: str, partition: str) -> EnqueueOptions:
    return {"workflow_name": name, "queue_name": name, "app_version": _VERSION, "queue_partition_key": partition}
