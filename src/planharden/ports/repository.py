"""What a repository holds, and the way to read it."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Protocol


@dataclass(frozen=True)
class Tree:
    # Every path that is not a folder, symbolic links and submodules included.
    paths: frozenset[str] = frozenset()
    symlinks: frozenset[str] = frozenset()
    submodules: frozenset[str] = frozenset()


class RepositoryError(Exception):
    """The repository cannot be read. The message is ours, holds no address or token, and may be shown."""


class Repository(Protocol):
    """A repository at one commit, or a working tree. Symbolic links are never followed."""

    async def tree(self) -> Tree: ...

    async def read(self, paths: Sequence[str], limit: int) -> dict[str, bytes]:
        """Leaves out what is not a regular file in the tree. A longer file is cut to limit + 1 bytes."""

    async def search(self, pattern: str, folder: str, most: int) -> list[str]:
        """The files with a line that matches this RE2 expression, in any letter case, in path order."""


@dataclass(frozen=True)
class Revisions:
    head: Repository
    base: Repository
    # Where critics, skills and house rules come from: the default branch.
    trusted: Repository


@dataclass(frozen=True)
class Origin:
    repository_id: int
    url: str
    token: str = field(repr=False)
    default_branch: str
    # Empty for an issue, which is grounded in the default branch.
    head: str = ""
    base: str = ""


class Repositories(Protocol):
    def open(self, origin: Origin) -> AbstractAsyncContextManager[Revisions]:
        """Raises RepositoryError if the commits cannot be fetched."""
