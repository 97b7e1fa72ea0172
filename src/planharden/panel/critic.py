"""A critic: a point of view, written as a Markdown file with front matter. critics/_template.md describes it."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from planharden import resources
from planharden.config import yamlfile
from planharden.config.yamlfile import ConfigError, Problem
from planharden.findings.finding import DECISIONS
from planharden.plan.formats.front_matter import FRONT_MATTER
from planharden.text.masking import masked

Signal = Literal["writes-data", "stores-field"]
Activation = Literal["always", "judged", "keywords", "records"]

_NAME = r"^[a-z0-9][a-z0-9-]{0,39}$"
_SECTIONS = re.compile(r"^(?=## )", re.MULTILINE)
_SPARED = ("## Codebase searches\n", "## Examples\n")


def _as_list(value: object) -> object:
    return (
        [word.strip(" `'\"") for word in re.split(r"[,;|]", value) if word.strip()] if isinstance(value, str) else value
    )


# Each is looked for in the whole plan, or in the repository.
_MOST_WORDS = 500
_Words = Annotated[tuple[str, ...], Field(max_length=_MOST_WORDS), BeforeValidator(_as_list)]


class _FrontMatter(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(default="", pattern=_NAME)
    description: str = ""
    activation: _Words = ()
    always_when: Signal | None = Field(default=None, alias="always-when")
    bundle: str = ""
    stacks: _Words = ()
    subjects: Annotated[
        tuple[Literal["plan", "issue", "pasted", "map", "ticket", "resolution", "design"], ...],
        BeforeValidator(_as_list),
    ] = ()
    standalone_skill: _Words = Field(default=(), alias="standalone-skill")
    model: str = ""
    type: Literal["universal", "tech"] = "universal"


@dataclass(frozen=True, kw_only=True)
class Critic:
    name: str
    description: str
    brief: str
    activation: Activation = "always"
    keywords: tuple[str, ...] = ()
    always_when: Signal | None = None
    bundle: str = ""
    stacks: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    model: str = ""
    # The file in the repository that it came from; empty for a built-in one.
    path: str = ""
    # For one review, the decision records that it is to read: each one's name and text.
    records: tuple[tuple[str, str], ...] = ()

    @cached_property
    def checklist(self) -> str:
        """A built-in brief without the sections that a critic can spare once the lead has read the code."""
        return "".join(part for part in _SECTIONS.split(self.brief) if not part.startswith(_SPARED)).strip()

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(f"{self.brief}\0{self.model}".encode()).hexdigest()[:8]


def parse_critic(path: str, data: bytes, built_in: Sequence[Critic] = ()) -> Critic:
    """One that replaces a built-in critic and gives no activation runs when that one would."""
    text = yamlfile.text_of(data, path)
    parts = FRONT_MATTER.match(text)
    if not parts:
        raise ConfigError(Problem(path, 1, "a critic starts with front matter between two `---` lines"))
    front = yamlfile.load(_FrontMatter, parts[2], path, first_line=parts[1].count("\n") + 2)
    name, brief = front.name or PurePosixPath(path).stem.lower(), text[parts.end() :].strip()
    if not re.match(_NAME, name):
        raise ConfigError(Problem(path, 1, "give it a `name` of lower-case letters, digits and hyphens"))
    if not brief:
        line = text.count("\n", 0, parts.end()) + 1
        raise ConfigError(Problem(path, line, "nothing below the front matter says what to look for"))
    activation = _activation(front)
    critic = Critic(
        name=name,
        description=masked(" ".join(front.description.split()) or brief.split("\n")[0].lstrip("# ")),
        brief=brief,
        activation=activation,
        keywords=front.activation if activation == "keywords" else (),
        always_when=front.always_when,
        bundle=front.bundle.lower(),
        stacks=tuple(stack.lower() for stack in front.stacks),
        subjects=front.subjects,
        skills=front.standalone_skill,
        model=front.model,
    )
    base = next((other for other in built_in if other.name == name and not front.activation), None)
    return (
        replace(base, description=critic.description, brief=brief, skills=critic.skills, model=critic.model)
        if base
        else critic
    )


def _activation(front: _FrontMatter) -> Activation:
    said = [word.lower() for word in front.activation]
    if said == ["always"]:
        return "always"
    if said == ["records"] and front.name == DECISIONS:
        return "records"
    return "judged" if said == ["judged"] or (not said and front.type == "universal") else "keywords"


def topic_critic(topic: str) -> Critic:
    topic = masked(topic)
    return Critic(
        name=re.sub(r"[\W_]+", "-", topic.lower()).strip("-")[:40].rstrip("-") or "focus",
        description=f"Examines one topic: {topic}",
        brief=f"The person who asked for this review wants one topic examined: {topic}\n\n"
        "Raise only what goes wrong in this plan with regard to that topic.",
        bundle="focus",
    )


def is_critic_file(name: str) -> bool:
    return name.lower().endswith(".md") and not name.startswith("_") and name.lower() != "readme.md"


@cache
def built_in_critics() -> tuple[Critic, ...]:
    files = sorted(file for file in resources.CRITICS.iterdir() if is_critic_file(file.name))
    return tuple(parse_critic(f"critics/{file.name}", file.read_bytes()) for file in files)
