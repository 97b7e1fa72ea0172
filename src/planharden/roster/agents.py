"""A repository's own agents, and which of them suits a role."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from planharden.config import yamlfile
from planharden.config.yamlfile import ConfigError, Problem
from planharden.plan.formats.front_matter import FRONT_MATTER
from planharden.roster.table import Name, Table
from planharden.roster.wording import Wording, word_stems

AGENTS_FOLDER = ".claude/agents/"
_PLAIN_DESCRIPTION = re.compile(r"^description:[ \t]+(\w.*)$", re.MULTILINE)
_SENTENCE_END = re.compile(r"[.!?](?:\s|\\n)")


class _FrontMatter(BaseModel):
    name: Name
    description: str = ""


@dataclass(frozen=True)
class Agent:
    name: str
    description: str
    path: str


def is_agent_file(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return path.startswith(AGENTS_FOLDER) and name.endswith(".md") and name != "readme.md" and not name.startswith("_")


def parse_agent(path: str, data: bytes) -> Agent:
    """Raises ConfigError."""
    parts = FRONT_MATTER.match(yamlfile.text_of(data, path))
    if not parts:
        raise ConfigError(Problem(path, 1, "an agent starts with front matter between two `---` lines"))
    first_line = parts[1].count("\n") + 2
    try:
        front = yamlfile.load(_FrontMatter, parts[2], path, first_line)
    except ConfigError:
        # Descriptions often hold an unquoted "Examples: ...", which is not YAML.
        quoted = _PLAIN_DESCRIPTION.sub(lambda line: f"description: {json.dumps(line[1])}", parts[2])
        front = yamlfile.load(_FrontMatter, quoted, path, first_line)
    return Agent(front.name, front.description, path)


class AgentProfile:
    """An agent as its name presents it, and the first sentence of its description. The rest is mostly examples."""

    def __init__(self, agent: Agent, table: Table) -> None:
        self.name = agent.name
        self._words = word_stems(agent.name)
        opening = _SENTENCE_END.split(agent.description[:300], maxsplit=1)[0]
        self._opening = Wording(opening)
        roles = {stem: role for role, words in table.roles.items() for stem in word_stems(" ".join(words))}
        in_name = {roles.get(word) for word in self._words}
        described = next((roles[word] for word in word_stems(opening) if word in roles), "implementer")
        self.role = next((role for role in table.roles if role in in_name), described)

        plain_name = set(self._words) <= {*roles, *word_stems(" ".join(table.filler))}
        rows = [*table.rows.values(), *table.other_stacks.values()]
        stacks = [topic for row in rows if row.stack for topic in row.topics]
        stacks += [topic for row in table.other_stacks.values() for topic in row.topics]
        topics = [topic for row in rows for topic in row.topics]
        topics += [topic for specialist in table.specialists.values() for topic in specialist.topics]
        self._name_decides = any(map(self.is_named_for, topics))
        # A code-reviewer that lists security among its concerns is for any code; one that says Python is not.
        self.is_general = plain_name and bool(self._words) and not any(map(self._opening.names, stacks))

    def is_named_for(self, topic: str) -> bool:
        words = word_stems(topic)
        return bool(words) and set(words) <= set(self._words)

    def is_described_for(self, topic: str) -> bool:
        return not self._name_decides and not self.is_general and self._opening.names(topic)


def best_for(topics: Sequence[str], candidates: Sequence[AgentProfile]) -> str | None:
    """A name counts for more than a description, and an earlier topic for more than a later one."""
    for fits in (AgentProfile.is_named_for, AgentProfile.is_described_for):
        for topic in topics:
            for candidate in candidates:
                if fits(candidate, topic):
                    return candidate.name
    return None
