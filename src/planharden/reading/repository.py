"""Fetches a thread's repository, or one that its plans are about, once, and only if something asks for it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from planharden.ports.github import ThreadReader
from planharden.ports.repository import Origin, Repositories, RepositoryError, Revisions
from planharden.reading.neighbours import neighbour
from planharden.reading.snapshot import ThreadSnapshot

Fetch = Callable[[str], Awaitable[Revisions | str]]
"""Gives the thread's repository for an empty name, or else the one named, which raises InputError if it refuses.

A review goes on from the plan alone when the fetch fails, so it then gives the reason.
"""


@asynccontextmanager
async def on_demand(github: ThreadReader, snapshot: ThreadSnapshot, repositories: Repositories) -> AsyncIterator[Fetch]:
    thread, base = snapshot.thread, snapshot.thread.pull.base if snapshot.thread.pull else ""
    fetched: dict[str, Revisions | str] = {}
    one_at_a_time = asyncio.Lock()

    async def origin_of(name: str) -> Origin:
        if name:
            return await (await neighbour(github, thread, name)).origin()
        address, token = f"{thread.repository_url}.git", await github.token()
        return Origin(thread.repository_id, address, token, thread.default_branch, snapshot.head, base)

    async def fetch(name: str) -> Revisions | str:
        name = "" if name.lower() == thread.repository.lower() else name
        async with one_at_a_time:
            if name not in fetched:
                try:
                    fetched[name] = await stack.enter_async_context(repositories.open(await origin_of(name)))
                except RepositoryError as error:
                    fetched[name] = str(error)
        return fetched[name]

    async with AsyncExitStack() as stack:
        yield fetch
