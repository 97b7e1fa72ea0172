"""Listing and reading files on disk without following a symbolic link, in any part of a path."""

import contextlib
import functools
import os
import stat
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from planharden.git.query import UNSENDABLE
from planharden.ports.repository import RepositoryError, Tree

SKIPPED = frozenset({".git", "node_modules", ".venv"})
# A plan that lies loose in a home folder must not start a walk of the whole disk.
WALKED_ENTRIES = 250_000


def walk(root: Path) -> Tree:
    """Everything in a folder that is no checkout."""
    paths, symlinks, folders, seen = set(), set(), [""], 0
    while folders:
        prefix = folders.pop()
        entries = _entries(f"{root}/{prefix}")
        if (seen := seen + len(entries)) > WALKED_ENTRIES:
            raise RepositoryError(f"the folder is no git checkout and holds over {WALKED_ENTRIES:,} files")
        for entry in entries:
            if entry.name in SKIPPED or UNSENDABLE.search(entry.name):
                continue
            if entry.is_symlink():
                symlinks.add(prefix + entry.name)
            elif entry.is_dir():
                folders.append(f"{prefix}{entry.name}/")
            elif entry.is_file():
                paths.add(prefix + entry.name)
    return Tree(frozenset(paths | symlinks), frozenset(symlinks))


def existing(root: Path, listed: Iterable[str]) -> Tree:
    """Those of git's paths that are on disk. One scan of a folder is far cheaper than a look at each file in it."""

    @functools.cache
    def is_folder(folder: str) -> bool:
        return not folder or (is_folder(folder.rpartition("/")[0]) and stat.S_ISDIR(_mode(root / folder)))

    by_folder: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path in listed:
        folder, _, name = path.rpartition("/")
        by_folder[folder][name] = path
    paths, symlinks, submodules = [], set(), set()
    for folder, named in by_folder.items():
        if not {"..", ".git"}.isdisjoint(folder.split("/")) or not is_folder(folder):
            continue
        regular = {entry.name for entry in _entries(f"{root}/{folder}") if entry.is_file(follow_symlinks=False)}
        for name, path in named.items():
            # The scan misses a name that the file system spells in another letter case or Unicode form.
            if name in regular or stat.S_ISREG(mode := _mode(root / path)):
                paths.append(path)
            elif stat.S_ISLNK(mode):
                symlinks.add(path)
            elif stat.S_ISDIR(mode) and path not in by_folder:
                submodules.add(path)
    return Tree(frozenset((*paths, *symlinks, *submodules)), frozenset(symlinks), frozenset(submodules))


def read(root: Path, path: str, most: int, skip_longer: bool = False) -> bytes | None:
    """Each folder is opened from the one above, so a link that appears after the listing is refused too."""
    # Without O_NONBLOCK, opening a named pipe would wait for a writer.
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    with contextlib.suppress(OSError):
        descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for part in path.split("/"):
                above, descriptor = descriptor, os.open(part, flags, dir_fd=descriptor)
                os.close(above)
            status = os.fstat(descriptor)
            if stat.S_ISREG(status.st_mode) and not (skip_longer and status.st_size > most):
                return os.read(descriptor, min(most, status.st_size))
        finally:
            os.close(descriptor)
    return None


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def _mode(path: Path) -> int:
    try:
        return path.lstat().st_mode
    except OSError:
        return 0
