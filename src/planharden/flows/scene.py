"""Reads the present state of a pull request or issue. An event is only a reason to do so."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from planharden import limits
from planharden.config.repository import CONFIG_PATH, RepoConfig, parse_config
from planharden.config.yamlfile import ConfigError, Problem
from planharden.errors import UnreadableError
from planharden.panel.critic import built_in_critics
from planharden.panel.setup import Setup
from planharden.ports import ThreadReader
from planharden.render.shown import ChangedFile, Comment, Thread

T = TypeVar("T")


@dataclass(frozen=True)
class Scene:
    thread: Thread
    setup: Setup
    comments: list[Comment]
    inline: list[Comment]
    files: list[ChangedFile]

    @property
    def head(self) -> str:
        return self.thread.pull.head if self.thread.pull else ""

    @property
    def scope(self) -> str:
        return str(self.thread.repository_id)


async def read_scene(github: ThreadReader, model: str) -> Scene:
    thread = await github.thread()

    async def of_pull(read: Callable[[], Awaitable[list[T]]]) -> list[T]:
        return await read() if thread.pull else []

    setup, comments, inline, files = await asyncio.gather(
        read_setup(github, model), github.comments(), of_pull(github.inline_comments), of_pull(github.files)
    )
    return Scene(thread, setup, comments, inline, files)


async def read_setup(github: ThreadReader, model: str) -> Setup:
    config = RepoConfig()
    problems: list[Problem] = []
    try:
        config = parse_config(await github.file(CONFIG_PATH, "", limits.CONFIG_BYTES) or b"")
    except ConfigError as error:
        problems.extend(error.problems)
    except UnreadableError as error:
        problems.append(Problem(CONFIG_PATH, 1, str(error)))
    return Setup(config=config, critics=built_in_critics(), model=model, problems=tuple(problems))
