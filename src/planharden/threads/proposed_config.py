"""Configuration and critics that a pull request changes. They are validated there, and govern nothing until merged."""

import asyncio

from planharden import limits
from planharden.config.repository import CONFIG_PATH
from planharden.config.yamlfile import ConfigError, Problem
from planharden.errors import UnreadableError
from planharden.panel.critic import parse_critic
from planharden.panel.own_critics import is_own_critic
from planharden.ports.github import ThreadReader
from planharden.reading.snapshot import ThreadSnapshot, config_at


async def proposed_problems(github: ThreadReader, snapshot: ThreadSnapshot) -> list[Problem]:
    changed = [file.path for file in snapshot.files if file.status != "removed"]
    paths = [path for path in changed if path == CONFIG_PATH or is_own_critic(path)][: limits.MOST_CRITICS + 1]
    found = await asyncio.gather(*(_problems(github, path, snapshot.head) for path in paths))
    return [problem for problems in found for problem in problems]


async def _problems(github: ThreadReader, path: str, head: str) -> tuple[Problem, ...]:
    try:
        if path == CONFIG_PATH:
            await config_at(github, head)
        else:
            parse_critic(path, await github.file(path, head, limits.CONFIG_BYTES) or b"")
    except ConfigError as error:
        return error.problems
    except UnreadableError as error:
        return (Problem(path, 1, str(error)),)
    return ()
