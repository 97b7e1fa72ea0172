"""Everything behind the routes, put together: the database, the queue, its worker and the chores."""

import asyncio
import fcntl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import IO

import structlog
from anyio.from_thread import start_blocking_portal

from planharden import wiring
from planharden.errors import InputError
from planharden.server.intake import Intake
from planharden.server.jobs import Queue
from planharden.server.lease import Lease
from planharden.server.upkeep import Upkeep
from planharden.server.webhook import Webhook
from planharden.server.worker import Worker
from planharden.settings import Settings
from planharden.store.housekeeping import Housekeeping

log = structlog.get_logger()


class Engine:
    def __init__(self, settings: Settings) -> None:
        github, sql = wiring.github_app(settings), wiring.server_database(settings)
        queue_url = wiring.database_url(settings, "jobs.sqlite")
        self._lock = None if sql.is_shared else _alone_in(settings.data_dir)
        self._services, store = wiring.server_services(settings, sql), Housekeeping(sql)
        lease = Lease(store, settings.planharden_lease_seconds) if sql.is_shared else None
        worker = Worker(github, self._services, store, settings.planharden_debounce_seconds, lease)
        queue = Queue(queue_url, worker)
        cache = wiring.git_cache(settings)
        self._upkeep = Upkeep(github, queue, store, cache, lease, settings.planharden_lease_seconds / 3)
        accounts = settings.planharden_allowed_accounts.replace(",", " ").split()
        self.webhook = Webhook(
            settings.github_webhook_secret.get_secret_value(), Intake(queue.enqueue).enqueue, accounts
        )

    @contextmanager
    def running(self) -> Iterator[None]:
        """On an event loop of its own. On the receiver's, every answer would wait behind twenty reviews' work."""
        with start_blocking_portal(name="jobs") as portal, portal.wrap_async_context_manager(self._running()):
            yield

    @asynccontextmanager
    async def _running(self) -> AsyncIterator[None]:
        async with self._upkeep.running(), asyncio.TaskGroup() as background:
            if isinstance(self._services.model, wiring.LazyModel):
                background.create_task(self._services.model.load())
            else:
                log.warning("ANTHROPIC_API_KEY is not set, so only the free checks will run")
            yield


def _alone_in(folder: Path) -> IO[str]:
    """A second process on SQLite would take the first one's running jobs for those of a crash, and repeat them."""
    lock = (folder / "serve.lock").open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"Another server is using {folder}. To run several, set DATABASE_URL to Postgres.") from None
    return lock
