"""Reads the shared configuration of another repository, and keeps it for a short while."""

import time
from collections.abc import Awaitable, Callable

from planharden import limits
from planharden.concurrently import all_of, together
from planharden.config.inheritance import SharedFiles
from planharden.config.repository import CONFIG_PATH, CRITICS_FOLDER
from planharden.ports.github import ThreadReader


class SharedCache:
    def __init__(self) -> None:
        self._kept: dict[tuple[str, str], tuple[float, SharedFiles | None]] = {}

    async def get(
        self, repository: str, path: str, read: Callable[[], Awaitable[SharedFiles | None]]
    ) -> SharedFiles | None:
        """That there is no such repository is kept too, as most owners have no defaults."""
        key, now = (repository.lower(), path), time.monotonic()
        if key not in self._kept or self._kept[key][0] < now:
            found = now + limits.SHARED_CONFIG_SECONDS, await read()
            self._kept = {other: kept for other, kept in self._kept.items() if kept[0] >= now} | {key: found}
        return self._kept[key][1]

    def forget(self, repository: str) -> None:
        self._kept = {key: kept for key, kept in self._kept.items() if key[0] != repository.lower()}


async def shared_files(other: ThreadReader, path: str) -> SharedFiles:
    about = await other.about()
    paths = list(dict.fromkeys((path, CONFIG_PATH)))
    files, listed = await together(
        all_of(other.file(each, "", limits.CONFIG_BYTES) for each in paths),
        other.folder(CRITICS_FOLDER.rstrip("/"), ""),
    )
    # More than may be used, so that too many is reported as it is for a repository's own.
    critics = [file for file in listed if file.blob and file.path.endswith(".md")][: 2 * limits.MOST_CRITICS]

    async def content(index: int) -> bytes:
        # A file over its limit is refused for its length alone.
        return (
            b"?" * (limits.CONFIG_BYTES + 1)
            if critics[index].size > limits.CONFIG_BYTES
            else await other.content(critics[index])
        )

    contents = await all_of(map(content, range(len(critics))))
    return SharedFiles(
        about.name, about.is_private, files[0], files[-1], {f.path: c for f, c in zip(critics, contents, strict=True)}
    )
