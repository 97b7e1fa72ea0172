"""Reads the present state of a pull request or issue. An event is only a reason to do so."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeVar

from planharden import limits
from planharden.config.inheritance import Asker, resolved_config
from planharden.config.repository import CONFIG_PATH, RepoConfig
from planharden.config.yamlfile import ConfigError, Problem
from planharden.errors import UnreadableError
from planharden.ports.github import ChangedFile, Comment, Thread, ThreadReader

T = TypeVar("T")


@dataclass(frozen=True)
class ThreadSnapshot:
    thread: Thread
    # The defaults, where the repository's own has problems.
    config: RepoConfig
    problems: tuple[Problem, ...]
    comments: list[Comment]
    inline: list[Comment]
    files: list[ChangedFile]
    reviews: list[Comment] = field(default_factory=list)
    # The merge queue's commit, if the plans are to be read there and not at the head.
    queued_as: str = ""
    # GitHub gave up on the diff, so `files` is empty whatever has changed.
    lacks_files: bool = False

    @property
    def head(self) -> str:
        return self.thread.pull.head if self.thread.pull else ""

    @cached_property
    def kind(self) -> Literal["pull", "map", "ticket", "issue"]:
        return "pull" if self.thread.pull else self.config.wayfinder_kind(self.thread.labels) or "issue"

    @property
    def everything_said(self) -> list[Comment]:
        return self.comments + self.inline + self.reviews

    @property
    def scope(self) -> str:
        return str(self.thread.repository_id)


async def read_snapshot(github: ThreadReader) -> ThreadSnapshot:
    thread = await github.thread()

    async def of_pull(read: Callable[[], Awaitable[list[T]]]) -> list[T]:
        return await read() if thread.pull else []

    (config, problems), comments, inline, files, reviews = await asyncio.gather(
        read_config(github),
        github.comments(),
        of_pull(github.inline_comments),
        _files(github, thread),
        of_pull(github.reviews),
    )
    return ThreadSnapshot(thread, config, problems, comments, inline, files or [], reviews, lacks_files=files is None)


async def _files(github: ThreadReader, thread: Thread) -> list[ChangedFile] | None:
    try:
        return await github.files() if thread.pull else []
    except UnreadableError:
        return None


async def config_at(github: ThreadReader, revision: str) -> RepoConfig:
    """With all that it inherits. Raises ConfigError or UnreadableError."""

    async def is_private() -> bool:
        return (await github.about()).is_private

    own = await github.file(CONFIG_PATH, revision, limits.CONFIG_BYTES)
    return await resolved_config(own, Asker(github.repository, is_private, github.shared))


async def read_config(github: ThreadReader) -> tuple[RepoConfig, tuple[Problem, ...]]:
    try:
        return await config_at(github, ""), ()
    except ConfigError as error:
        return RepoConfig(), error.problems
    except UnreadableError as error:
        return RepoConfig(), (Problem(CONFIG_PATH, 1, str(error)),)
