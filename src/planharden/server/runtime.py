"""Everything behind the routes, put together: the database, the queue, its worker and the chores."""

import asyncio
import fcntl
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import IO

import structlog
from anyio.from_thread import start_blocking_portal

from planharden import wiring
from planharden.errors import InputError, StoreError
from planharden.server.jobs.enqueue import Intake
from planharden.server.jobs.history import JobHistory
from planharden.server.jobs.lease import Lease
from planharden.server.jobs.maintenance import Upkeep
from planharden.server.jobs.queue import Queue
from planharden.server.jobs.worker import Worker
from planharden.server.metrics import Metrics
from planharden.server.webhook import Webhook
from planharden.settings import Settings
from planharden.store.history import History
from planharden.store.housekeeping import Housekeeping

log = structlog.get_logger()

_PROBE_SECONDS = 3
_RELOAD_SECONDS = 30


class Engine:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        wiring.require_provider(settings)
        github, sql = wiring.github_app(settings), wiring.server_database(settings)
        queue_url = wiring.database_url(settings, "jobs.sqlite")
        self._lock = None if sql.is_shared else _alone_in(settings.data_dir)
        self._services = wiring.server_services(settings, sql)
        self._key_variable = wiring.key_variable(settings)
        self._store, self.history = Housekeeping(sql), History(sql)
        lease = Lease(self._store, settings.planharden_lease_seconds) if sql.is_shared else None
        history = JobHistory(self.history, metrics, keeps_details=bool(settings.planharden_dashboard_password))
        debounce, interval = settings.planharden_debounce_seconds, settings.planharden_lease_seconds / 3
        queue = Queue(queue_url, Worker(github, self._services, self._store, debounce, lease, history=history))
        self._upkeep = Upkeep(github, queue, self._store, wiring.git_cache(settings), lease, metrics, interval)
        secret = settings.github_webhook_secret.get_secret_value()
        self.enqueue = Intake(queue.enqueue).enqueue
        self.webhook = Webhook(secret, self.enqueue, settings.allowed_accounts, lambda: github.slug)
        self._probe: tuple[float, asyncio.Task[str]] | None = None
        self._model_trouble = ""

    async def trouble(self) -> str:
        """Why a job could not be stored or run now. However often this is asked, it writes once a second."""
        if self._model_trouble:
            return self._model_trouble
        if self._probe is None or (self._probe[1].done() and time.monotonic() > self._probe[0] + 1):
            self._probe = time.monotonic(), asyncio.create_task(self._try_a_write())
        probe = self._probe[1]
        await asyncio.wait([probe], timeout=_PROBE_SECONDS)
        return probe.result() if probe.done() else "The database does not answer."

    async def _try_a_write(self) -> str:
        try:
            await self._store.claim("probe", 0, early=True)
        except StoreError as error:
            log.warning("not ready", reason=str(error))
            return "The database cannot be written."
        return ""

    @contextmanager
    def running(self) -> Iterator[None]:
        """On an event loop of its own. On the receiver's, every answer would wait behind twenty reviews' work."""
        with start_blocking_portal(name="jobs") as portal, portal.wrap_async_context_manager(self._running()):
            yield

    @asynccontextmanager
    async def _running(self) -> AsyncIterator[None]:
        async with self._upkeep.running(), AsyncExitStack() as stack:
            if isinstance(self._services.model, wiring.LazyModel):
                stack.callback(asyncio.create_task(self._load(self._services.model)).cancel)
            else:
                log.warning(f"{self._key_variable} is not set, so only the free checks will run")
            yield

    async def _load(self, model: wiring.LazyModel) -> None:
        """The queue runs on meanwhile, so that whoever waits for a review is told that it failed."""
        while True:
            try:
                await model.load()
                self._model_trouble = ""
                return
            except Exception as error:
                self._model_trouble = f"The model's client cannot be built ({type(error).__name__}). The log says why."
                log.exception("not ready", reason=self._model_trouble)
            await asyncio.sleep(_RELOAD_SECONDS)


def _alone_in(folder: Path) -> IO[str]:
    """A second process on SQLite would take the first one's running jobs for those of a crash, and repeat them."""
    lock = (folder / "serve.lock").open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"Another server is using {folder}. To run several, set DATABASE_URL to Postgres.") from None
    return lock
