"""Fetches a thread's repository, once, and only if something asks for it."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from planharden.ports.github import ThreadReader
from planharden.ports.repository import Origin, Repositories, RepositoryError, Revisions
from planharden.reading.snapshot import ThreadSnapshot

Fetch = Callable[[], Awaitable[Revisions | str]]
"""Gives the repository. A review goes on from the plan alone when the fetch fails, so it then gives the reason."""


@asynccontextmanager
async def on_demand(github: ThreadReader, snapshot: ThreadSnapshot, repositories: Repositories) -> AsyncIterator[Fetch]:
    thread, base = snapshot.thread, snapshot.thread.pull.base if snapshot.thread.pull else ""
    fetched: Revisions | str | None = None

    async def fetch() -> Revisions | str:
        nonlocal fetched
        if fetched is None:
            address, token = f"{thread.repository_url}.git", await github.token()
            origin = Origin(thread.repository_id, address, token, thread.default_branch, snapshot.head, base)
            try:
                fetched = await stack.enter_async_context(repositories.open(origin))
            except RepositoryError as error:
                fetched = str(error)
        return fetched

    async with AsyncExitStack() as stack:
        yield fetch
