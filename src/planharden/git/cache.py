"""The server's copies of repositories: shallow, bare, capped in size, and safe to delete."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping
from pathlib import Path

from planharden.git.bare import Bare
from planharden.git.commit import Commit
from planharden.git.environment import for_cache, for_fetch
from planharden.git.fetch import Fetched, UnexplainedFailure, check_origin, fetch
from planharden.git.process import Git
from planharden.limits import size
from planharden.ports.repository import Origin, RepositoryError, Revisions

# Each fetch adds a pack, and each pack slows every read. Nothing is repacked, so the repository starts afresh.
PACK_FILES = 400
WATCH_SECONDS = 0.1


class _TooLarge(RepositoryError):
    pass


class Cache:
    def __init__(self, folder: Path, max_bytes: int, environment: Mapping[str, str]) -> None:
        self._folder, self._max_bytes, self._environment = folder, max_bytes, environment

    @contextlib.asynccontextmanager
    async def open(self, origin: Origin) -> AsyncIterator[Revisions]:
        check_origin(origin)
        bare = Bare(self._folder / f"{origin.repository_id:d}.git")
        with contextlib.ExitStack() as held:
            # In a thread that nobody waits for, once the repository has been let go.
            held.callback(asyncio.get_running_loop().run_in_executor, None, self.evict)
            try:
                async with bare.writing() as lock:
                    fetched = await self._refresh(bare, origin, lock)
                    held.enter_context(bare.reading())
            except OSError:
                raise RepositoryError("the repository cache cannot be written") from None
            git = Git(bare.path, for_cache(self._environment))
            # Equal commits share one object, and so one listing.
            at = {sha: Commit(git, sha, bare.mark_damaged) for sha in (fetched.head, fetched.base, fetched.trusted)}
            yield Revisions(head=at[fetched.head], base=at[fetched.base], trusted=at[fetched.trusted])

    def evict(self) -> None:
        """Removes the least recently used repositories that are not in use, until the rest fit. Blocks."""
        sizes = {bare: bare.size() for bare in map(Bare, self._folder.glob("[0-9]*.git"))}
        total = sum(sizes.values())
        for bare in sorted(sizes, key=Bare.last_used):
            if total <= self._max_bytes:
                return
            with contextlib.suppress(OSError):
                if bare.evict():
                    total -= sizes[bare]

    def held(self) -> set[int]:
        return {int(path.stem) for path in self._folder.glob("[0-9]*.git")}

    def discard(self, repository_id: int) -> None:
        """Unless it is in use. Blocks."""
        with contextlib.suppress(OSError):
            Bare(self._folder / f"{repository_id:d}.git").evict()

    async def _refresh(self, bare: Bare, origin: Origin, lock: int) -> Fetched:
        git = Git(bare.path, for_fetch(self._environment, origin.url, origin.token), locks=(lock,))
        if bare.path.exists() and (not bare.is_sound() or len(bare.pack_sizes()) > PACK_FILES):
            await _remove(bare)
        while True:
            is_new = bare.prepare()
            try:
                return await self._fetch_within_cap(bare, git, origin)
            except (UnexplainedFailure, _TooLarge):
                # Damage, or old commits that fill the cap: an empty repository has neither.
                if not await _remove(bare) or is_new:
                    raise

    async def _fetch_within_cap(self, bare: Bare, git: Git, origin: Origin) -> Fetched:
        fetching = asyncio.create_task(fetch(git, origin))
        try:
            while not fetching.done():
                await asyncio.wait([fetching], timeout=WATCH_SECONDS)
                if bare.size() > self._max_bytes:
                    raise _TooLarge(f"the repository is larger than the cache's limit of {size(self._max_bytes)}")
            return fetching.result()
        finally:
            fetching.cancel()
            await asyncio.gather(fetching, return_exceptions=True)


async def _remove(bare: Bare) -> bool:
    removal = asyncio.create_task(asyncio.to_thread(bare.remove))
    try:
        return await asyncio.shield(removal)
    finally:
        # Cancelling does not stop the thread, and the write lock must outlast it.
        await asyncio.wait([removal])
