"""The repository's tools and the checking of quotes, for a conversation outside a round."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from planharden.checks.paths.files import RepoFiles
from planharden.findings.finding import Evidence
from planharden.findings.from_critics.evidence import passage_cited
from planharden.findings.from_critics.schema import CitedFile
from planharden.panel.tools import REPOSITORY_TOOLS
from planharden.plan.subject import Subject
from planharden.ports.model import Tool
from planharden.ports.repository import Repository, RepositoryError, Revisions
from planharden.review.cited import read_cited
from planharden.review.tools.use import use_tool


@dataclass(frozen=True)
class Looking:
    subjects: Sequence[Subject]
    # None where the repository cannot be read.
    head: Repository | None = None
    files: RepoFiles | None = None

    @property
    def tools(self) -> tuple[Tool, ...]:
        return REPOSITORY_TOOLS if self.head else ()

    async def use_tool(self, name: str, arguments: dict[str, Any], room: int) -> tuple[str, bool]:
        if not (self.head and self.files):
            return "There is no such tool.", True
        return await use_tool(self.head, self.files, name, arguments, room)

    async def verified(self, items: Sequence[CitedFile]) -> list[Evidence | None]:
        cited = await read_cited(items, self.subjects, self.head, self.files)
        return [passage_cited(item, self.subjects, cited) for item in items]


async def look_into(repository: Revisions | str, subjects: Sequence[Subject]) -> Looking:
    if isinstance(repository, str):
        return Looking(subjects)
    try:
        return Looking(subjects, repository.head, RepoFiles(await repository.head.tree()))
    except RepositoryError:
        return Looking(subjects)
