"""One cached repository on disk, and its two locks.

Whoever fetches into it or removes it holds the write lock. Whoever reads it holds a shared lock on its folder, taken
under the write lock. Both are flocks, which hold between tasks as between processes and end with their holder.
"""

import asyncio
import contextlib
import fcntl
import os
import shutil
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from planharden.ports.repository import RepositoryError

WAIT_SECONDS = 180.0
POLL_SECONDS = 0.01
LEFTOVERS = ("*.lock", "shallow_*", "refs/**/*.lock", "objects/pack/tmp_*", "objects/pack/*.keep")


class Bare:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Outside the repository and never removed, or two processes could lock two files of one name.
        self._lock_file = path.with_suffix(".lock")
        # Written last and removed first, so a half-made or half-removed repository lacks it.
        self._seal = path / "sound"

    @contextlib.asynccontextmanager
    async def writing(self) -> AsyncIterator[int]:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _opened(self._lock_file, os.O_RDWR | os.O_CREAT) as lock:
            try:
                async with asyncio.timeout(WAIT_SECONDS):
                    # Polled, because a thread that waits in flock cannot be cancelled.
                    while not _take(lock):  # noqa: ASYNC110
                        await asyncio.sleep(POLL_SECONDS)
            except TimeoutError:
                raise RepositoryError("another fetch of the repository did not finish in time") from None
            yield lock

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        with _opened(self.path, os.O_RDONLY) as folder:
            fcntl.flock(folder, fcntl.LOCK_SH)
            os.utime(folder)
            yield

    def is_sound(self) -> bool:
        return self._seal.exists()

    def mark_damaged(self) -> None:
        with contextlib.suppress(OSError):
            self._seal.unlink()

    def prepare(self) -> bool:
        """Whether it had to be made. By hand, because `git init` would cost a process. Needs the write lock."""
        if self.path.exists():
            self.sweep()
            return False
        for folder in ("objects/pack", "refs"):
            (self.path / folder).mkdir(parents=True)
        (self.path / "HEAD").write_text("ref: refs/heads/unborn\n")
        (self.path / "config").write_text("[core]\n\trepositoryformatversion = 0\n\tbare = true\n")
        self._seal.touch()
        return True

    def sweep(self) -> None:
        """Removes what a killed git left. Under the write lock, no live one can own it."""
        for pattern in LEFTOVERS:
            for leftover in self.path.glob(pattern):
                leftover.unlink()

    def remove(self) -> bool:
        """False if it is being read. Needs the write lock."""
        if not self.path.exists():
            return True
        with _opened(self.path, os.O_RDONLY) as folder:
            if not _take(folder):
                return False
            self.mark_damaged()
            shutil.rmtree(self.path)
            return True

    def evict(self) -> bool:
        with _opened(self._lock_file, os.O_RDWR | os.O_CREAT) as lock:
            return _take(lock) and self.remove()

    def pack_sizes(self) -> list[int]:
        sizes = []
        with contextlib.suppress(OSError), os.scandir(self.path / "objects/pack") as entries:
            for entry in entries:
                # A running fetch renames its files.
                with contextlib.suppress(FileNotFoundError):
                    sizes.append(entry.stat().st_size)
        return sizes

    def size(self) -> int:
        return sum(self.pack_sizes())

    def last_used(self) -> float:
        try:
            return self.path.stat().st_mtime
        except OSError:
            return 0


@contextlib.contextmanager
def _opened(path: Path, flags: int) -> Iterator[int]:
    descriptor = os.open(path, flags, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _take(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
