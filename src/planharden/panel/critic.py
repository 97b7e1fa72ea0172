"""A critic: a point of view, written as a Markdown file with front matter."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from planharden import limits, resources
from planharden.config import yamlfile
from planharden.config.yamlfile import ConfigError, Problem
from planharden.errors import UnreadableError
from planharden.text import decode

_FRONT_MATTER = re.compile(r"(\s*)---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)


class FrontMatter(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")
    description: str = Field(min_length=1)
    activation: Literal["always"]


@dataclass(frozen=True)
class Critic:
    name: str
    description: str
    brief: str

    def fingerprint(self, *circumstances: str) -> str:
        """Changes whenever the same plan could draw a different answer from this critic."""
        return hashlib.sha256("\0".join((self.name, self.brief, *circumstances)).encode()).hexdigest()[:12]


def parse_critic(path: str, data: bytes) -> Critic:
    try:
        text, _ = decode(data, "the file", limits.CONFIG_BYTES)
    except UnreadableError as error:
        raise ConfigError(Problem(path, 1, str(error))) from None
    parts = _FRONT_MATTER.fullmatch(text)
    if not parts:
        raise ConfigError(Problem(path, 1, "a critic starts with front matter between two `---` lines"))
    front = yamlfile.load(FrontMatter, parts[2], path, first_line=parts[1].count("\n") + 2)
    if not parts[3].strip():
        line = text.count("\n", 0, parts.start(3)) + 1
        raise ConfigError(Problem(path, line, "nothing below the front matter says what to look for"))
    return Critic(front.name, front.description, parts[3].strip())


def is_critic_file(name: str) -> bool:
    return name.lower().endswith(".md") and not name.startswith("_")


def parse_critics(files: Iterable[tuple[str, bytes]]) -> tuple[Critic, ...]:
    return tuple(sorted((parse_critic(path, data) for path, data in files), key=lambda critic: critic.name))


@cache
def built_in_critics() -> tuple[Critic, ...]:
    files = (file for file in resources.CRITICS.iterdir() if is_critic_file(file.name))
    return parse_critics((f"critics/{file.name}", file.read_bytes()) for file in files)
