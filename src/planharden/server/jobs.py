"""The durable queue, on DBOS. Workflow, step and queue names are stored with queued jobs: never rename them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, EnqueueOptions

from planharden.server.bursts import Bursts
from planharden.server.events import Job
from planharden.server.webhook import NotStoredError
from planharden.server.worker import Worker

# Commands have a queue of their own, so that a reaction never waits behind a running review.
_LOOK = "look"
_ACKNOWLEDGE = "acknowledge"
# DBOS's default version changes with the code, which would strand queued jobs at every upgrade.
_VERSION = "1"
_JOBS_AT_ONCE = 20
_CRASHES_ALLOWED = 10
_ENQUEUE_SECONDS = 5
_DRAIN_SECONDS = 25


async def enqueue(job: Job, bursts: Bursts) -> None:
    try:
        async with asyncio.timeout(_ENQUEUE_SECONDS):
            await _enqueue(_ACKNOWLEDGE if job["comment"] else _LOOK, job, bursts)
    except Exception as error:  # noqa: BLE001 - whatever the database did, the answer is 503
        raise NotStoredError(type(error).__name__) from None


async def _enqueue(name: str, job: Job, bursts: Bursts) -> None:
    # The delivery id is not the workflow id: redelivering an event whose job failed must run it again.
    # A repeat is harmless, since a job does only what is left to do.
    options: EnqueueOptions = {
        "workflow_name": name,
        "queue_name": name,
        "app_version": _VERSION,
        "queue_partition_key": f"{job['repository_id']}#{job['number']}",
    }
    if delay := bursts.delay(job):
        options["delay_seconds"] = delay
    await DBOS.enqueue_workflow_with_options_async(options, job)
    bursts.queued(job)
    DBOS.wake_queue(name)


@asynccontextmanager
async def running_jobs(database_url: str, worker: Worker, bursts: Bursts) -> AsyncIterator[None]:
    config: DBOSConfig = {
        "name": "planharden",
        "system_database_url": database_url,
        "application_version": _VERSION,
        # The default, pickle, would store whatever an exception carries.
        "serializer": DBOSPortableJSONSerializer(),
        "log_level": "WARNING",
    }
    if database_url.startswith("sqlite"):
        config["sys_db_pool_size"] = 1
    DBOS(config=config)
    _register(worker, bursts)
    DBOS.launch()
    for name in (_LOOK, _ACKNOWLEDGE):
        await DBOS.register_queue_async(
            name, partition_concurrency=1, worker_concurrency=_JOBS_AT_ONCE, polling_interval_sec=0.25
        )
    try:
        yield
    finally:
        # On the event loop, this would block the very jobs that it waits for.
        await asyncio.to_thread(DBOS.destroy, workflow_completion_timeout_sec=_DRAIN_SECONDS)


def _register(worker: Worker, bursts: Bursts) -> None:
    @DBOS.step(name="look.step")
    async def look_step(job: Job) -> list[Job]:
        return [] if bursts.can_skip(job) else await worker.look(job)

    @DBOS.step(name="acknowledge.step")
    async def acknowledge_step(job: Job) -> bool:
        return await worker.acknowledge(job)

    @DBOS.workflow(name=_LOOK, max_recovery_attempts=_CRASHES_ALLOWED)
    async def look(job: Job) -> None:
        for following in await look_step(job):
            await _enqueue(_LOOK, following, bursts)

    @DBOS.workflow(name=_ACKNOWLEDGE, max_recovery_attempts=_CRASHES_ALLOWED)
    async def acknowledge(job: Job) -> None:
        if await acknowledge_step(job):
            await _enqueue(_LOOK, job, bursts)
