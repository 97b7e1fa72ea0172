"""Files that git tracks but leaves off the disk, in a sparse checkout or by `skip-worktree`."""

import asyncio
from collections.abc import Iterator, Sequence, Set

from planharden.git.blobs import SUBMODULE, SYMLINK, read_blobs
from planharden.git.process import Git
from planharden.ports.repository import Tree

INDEX = ("ls-files", "-z", "-t", "--stage")
# To ask for an object that a partial clone lacks would end git, which may not fetch it. This only lists them.
_UNFETCHED = ("rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", "--ignore-missing", "HEAD", "--")


def skipped_entries(index: bytes) -> Iterator[tuple[str, str, str]]:
    """The path, mode and object id of each entry that is marked `skip-worktree`."""
    for entry in index.decode(errors="replace").split("\0"):
        if entry.startswith("S "):
            summary, _, path = entry.partition("\t")
            _, mode, blob, _ = summary.split(" ")
            yield path, mode, blob


class Skipped:
    def __init__(self, git: Git, index: bytes, on_disk: Set[str]) -> None:
        entries = [entry for entry in skipped_entries(index) if entry[0] not in on_disk]
        self.tree = Tree(
            frozenset(path for path, _, _ in entries),
            frozenset(path for path, mode, _ in entries if mode == SYMLINK),
            frozenset(path for path, mode, _ in entries if mode == SUBMODULE),
        )
        self._git = git
        self._blobs = {path: blob for path, mode, blob in entries if mode not in (SYMLINK, SUBMODULE)}
        self._lock = asyncio.Lock()
        self._unfetched: set[str] | None = None

    async def read(self, paths: Sequence[str], limit: int) -> dict[str, bytes]:
        """Leaves out what is on disk, and what a partial clone has not fetched."""
        wanted = {path: self._blobs[path] for path in paths if path in self._blobs}
        if not wanted:
            return {}
        contents = await read_blobs(self._git, set(wanted.values()) - await self._lacking(), limit)
        return {path: contents[blob] for path, blob in wanted.items() if blob in contents}

    async def lacks_any(self, paths: Sequence[str]) -> bool:
        return not (await self._lacking()).isdisjoint(map(self._blobs.get, paths))

    async def _lacking(self) -> set[str]:
        async with self._lock:
            if self._unfetched is None:
                listed = (await self._git.run(*_UNFETCHED)).decode(errors="replace").splitlines()
                self._unfetched = {line[1:] for line in listed if line.startswith("?")}
            return self._unfetched
