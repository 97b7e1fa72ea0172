"""What a repository holds at one commit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tree:
    # Every path that is not a folder, symbolic links and submodules included.
    paths: frozenset[str] = frozenset()
    symlinks: frozenset[str] = frozenset()
    submodules: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Match:
    path: str
    line: int
    text: str
