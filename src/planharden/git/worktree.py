"""A working tree: the files as they are on disk, committed or not."""

import asyncio
import itertools
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from planharden.git import disk, query
from planharden.git.process import READ_SECONDS, Git, GitFailed
from planharden.ports.repository import RepositoryError, Tree
from planharden.text.patterns import Finder, finder

LIST = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
# A thread cannot be cancelled, so a search goes in batches.
BATCH_FILES = 200


class WorkingTree:
    """`git` is None for a folder that is no checkout."""

    def __init__(self, root: Path, git: Git | None) -> None:
        self._root, self._git = root, git
        self._lock = asyncio.Lock()
        self._tree: Tree | None = None

    async def tree(self) -> Tree:
        async with self._lock:
            if self._tree is None:
                self._tree = await self._list()
            return self._tree

    async def read(self, paths: Sequence[str], limit: int) -> dict[str, bytes]:
        known = (await self.tree()).paths
        found = ((path, disk.read(self._root, path, limit + 1)) for path in paths if path in known)
        return await asyncio.to_thread(lambda: {path: content for path, content in found if content is not None})

    async def search(self, pattern: str, folder: str, most: int) -> list[str]:
        """Not `git grep`, which reads a tracked file through a folder that has become a symbolic link."""
        within = query.inside(folder)
        if within is None or not query.is_searchable(pattern):
            return []
        prefix = f"{within}/" if within else ""
        paths = sorted(path for path in (await self.tree()).paths if path.startswith(prefix) or path == within)
        matches: list[str] = []
        find, deadline = finder(f"(?m){pattern}".encode()), time.monotonic() + READ_SECONDS
        for start in range(0, len(paths), BATCH_FILES):
            if len(matches) >= most:
                break
            if time.monotonic() > deadline:
                raise RepositoryError("the search did not finish in time")
            found = self._matches(paths[start : start + BATCH_FILES], find)
            await asyncio.to_thread(matches.extend, itertools.islice(found, most - len(matches)))
        return matches

    def _matches(self, paths: list[str], find: Finder) -> Iterator[str]:
        for path in paths:
            content = disk.read(self._root, path, query.SEARCHED_FILE_BYTES, skip_longer=True)
            if content and query.is_text(content) and find(content.replace(b"\r\n", b"\n")):
                yield path

    async def _list(self) -> Tree:
        if self._git:
            try:
                listed = (await self._git.run(*LIST)).decode(errors="replace")
            except GitFailed as failure:
                # Walking a checkout that git refuses to read would expose the files that it ignores.
                if "not a git repository" not in failure.complaint:
                    raise
            else:
                # A repository nested in this one is listed with a slash at its end.
                return await asyncio.to_thread(disk.existing, self._root, listed.replace("/\0", "\0").split("\0")[:-1])
        return await asyncio.to_thread(disk.walk, self._root)
