"""A repository at one commit, read from git's objects."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field

from planharden.git import query
from planharden.git.blobs import SUBMODULE, SYMLINK, read_blobs
from planharden.git.process import Git, GitFailed
from planharden.ports.repository import RepositoryError, Tree

# Not -I, which takes a text file marked `-diff` for binary.
GREP = ("grep", "-z", "--files-with-matches", "-a", "--ignore-case", "--perl-regexp", "--no-color", "--no-textconv")
# With this, `$` matches before a carriage return too.
ANY_LINE_END = "(*ANYCRLF)"


@dataclass(frozen=True)
class _Listing:
    sha: str = ""
    tree: Tree = field(default_factory=Tree)
    # Regular files only. They are read by object id, so git never has to interpret a path.
    blobs: dict[str, str] = field(default_factory=dict)


class Commit:
    """`sha` may be a function that finds it on first use, or finds "" for an empty tree."""

    def __init__(
        self, git: Git, sha: str | Callable[[], Awaitable[str]], on_damage: Callable[[], None] = lambda: None
    ) -> None:
        self._git, self._sha, self._on_damage = git, sha, on_damage
        self._lock = asyncio.Lock()
        self._listing: _Listing | None = None
        self._large: list[str] | None = None

    async def tree(self) -> Tree:
        return (await self._listed()).tree

    async def read(self, paths: Sequence[str], limit: int) -> dict[str, bytes]:
        blobs = (await self._listed()).blobs
        wanted = {path: blobs[path] for path in paths if path in blobs}
        with self._noticing_damage():
            contents = await read_blobs(self._git, wanted.values(), limit)
        return {path: contents[blob] for path, blob in wanted.items()}

    async def search(self, pattern: str, folder: str, most: int) -> list[str]:
        within, listing = query.inside(folder), await self._listed()
        if within is None or not listing.blobs or not query.is_searchable(pattern):
            return []
        with self._noticing_damage():
            scope = [f":(literal){within}" if within else "."]
            scope += [f":(exclude,literal){path}" for path in await self._large_files(listing.sha)]
        arguments = (*GREP, "-e", ANY_LINE_END + pattern, listing.sha, "--", *scope)
        try:
            async with self._git.stream(*arguments, accept=(0, 1)) as output:
                names = (await output.read()).decode(errors="replace").split("\0")
        except GitFailed:
            # No sign of damage: git also gives up on an expression that backtracks too far.
            raise RepositoryError("git could not search for that") from None
        paths = [path for name in names if (path := name.removeprefix(f"{listing.sha}:")) in listing.blobs]
        texts: list[str] = []
        while paths and len(texts) < most:
            starts, paths = await self.read(paths[:most], query.SNIFFED_BYTES), paths[most:]
            texts += [path for path, start in starts.items() if query.is_text(start)]
        return texts[:most]

    async def _listed(self) -> _Listing:
        async with self._lock:
            if self._listing is None:
                sha = self._sha if isinstance(self._sha, str) else await self._sha()
                with self._noticing_damage():
                    self._listing = _parse(sha, await self._git.run("ls-tree", "-r", "-z", sha) if sha else b"")
            return self._listing

    async def _large_files(self, sha: str) -> list[str]:
        """Apart from the listing, because sizes cost a look at every object."""
        async with self._lock:
            if self._large is None:
                output = await self._git.run("ls-tree", "-r", "-z", "--long", sha)
                sizes = ((path, summary.rpartition(" ")[2]) for summary, path in _entries(output))
                self._large = [path for path, size in sizes if size.isdigit() and int(size) > query.SEARCHED_FILE_BYTES]
            return self._large

    @contextlib.contextmanager
    def _noticing_damage(self) -> Iterator[None]:
        try:
            yield
        except GitFailed:
            self._on_damage()
            raise


def _entries(output: bytes) -> Iterator[list[str]]:
    return (entry.split("\t", 1) for entry in output.decode(errors="replace").split("\0")[:-1])


def _parse(sha: str, output: bytes) -> _Listing:
    blobs, symlinks, submodules = {}, set(), set()
    for summary, path in _entries(output):
        mode, _, object_id = summary.split(" ")
        if mode == SYMLINK:
            symlinks.add(path)
        elif mode == SUBMODULE:
            submodules.add(path)
        else:
            blobs[path] = object_id
    paths = frozenset((*blobs, *symlinks, *submodules))
    return _Listing(sha, Tree(paths, frozenset(symlinks), frozenset(submodules)), blobs)
