"""A working tree: the files on disk, committed or not, and those that git tracks but has left off the disk."""

import asyncio
import itertools
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from planharden.git import disk, query
from planharden.git.process import READ_SECONDS, Git, GitFailed
from planharden.git.sparse import INDEX, Skipped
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
        self._skipped: Skipped | None = None

    async def tree(self) -> Tree:
        async with self._lock:
            if self._tree is None:
                self._tree = await self._list()
            return self._tree

    async def read(self, paths: Sequence[str], limit: int) -> dict[str, bytes]:
        known = (await self.tree()).paths
        found = ((path, disk.read(self._root, path, limit + 1)) for path in paths if path in known)
        on_disk = await asyncio.to_thread(lambda: {path: content for path, content in found if content is not None})
        contents = on_disk | await self._from_git(paths, limit)
        return {path: contents[path] for path in paths if path in contents}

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
            batch = paths[start : start + BATCH_FILES]
            found = self._matches(batch, await self._from_git(batch, query.SEARCHED_FILE_BYTES), find)
            await asyncio.to_thread(matches.extend, itertools.islice(found, most - len(matches)))
        # To find nothing would pass for proof that there is nothing.
        if not matches and self._skipped and await self._skipped.lacks_any(paths):
            raise RepositoryError("nothing was found, but this partial clone has not fetched every file")
        return matches

    async def _from_git(self, paths: Sequence[str], limit: int) -> dict[str, bytes]:
        return await self._skipped.read(paths, limit) if self._skipped else {}

    def _matches(self, paths: list[str], from_git: Mapping[str, bytes], find: Finder) -> Iterator[str]:
        most = query.SEARCHED_FILE_BYTES
        for path in paths:
            content = from_git[path] if path in from_git else disk.read(self._root, path, most, skip_longer=True)
            if content and len(content) <= most and query.is_text(content) and find(content.replace(b"\r\n", b"\n")):
                yield path

    async def _list(self) -> Tree:
        if self._git:
            try:
                listed = (await self._git.run(*LIST, "-t")).decode(errors="replace")
            except GitFailed as failure:
                # Walking a checkout that git refuses to read would expose the files that it ignores.
                if "not a git repository" not in failure.complaint:
                    raise
            else:
                # A repository nested in this one is listed with a slash at its end.
                return await self._tracked(self._git, listed.replace("/\0", "\0").split("\0")[:-1])
        return await asyncio.to_thread(disk.walk, self._root)

    async def _tracked(self, git: Git, tagged: list[str]) -> Tree:
        """Each path follows a letter and a space. A file that is gone without git's doing has been deleted."""
        tree = await asyncio.to_thread(disk.existing, self._root, [entry[2:] for entry in tagged])
        if not any(entry[0] == "S" and entry[2:] not in tree.paths for entry in tagged):
            return tree
        self._skipped = Skipped(git, await git.run(*INDEX), tree.paths)
        more = self._skipped.tree
        return Tree(tree.paths | more.paths, tree.symlinks | more.symlinks, tree.submodules | more.submodules)
