"""Runs the checks on a plan and a repository that are both held in memory."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from planharden.checks.claims.audit import Audit
from planharden.checks.paths.files import RepoFiles
from planharden.checks.registry import run_checks
from planharden.findings.finding import Finding
from planharden.plan.subject import Subject, read_subject
from planharden.ports.repository import Revisions, Tree
from planharden.reading.claimed_code import audit_claims
from planharden.reading.repository_files import read_repo_files
from planharden.text.patterns import finder

PLAN = "docs/plans/cart.md"


@dataclass
class Files:
    texts: Mapping[str, str]
    submodules: frozenset[str] = frozenset()

    async def tree(self) -> Tree:
        return Tree(frozenset(self.texts) | self.submodules, submodules=self.submodules)

    async def read(self, paths: Sequence[str], limit: int) -> dict[str, bytes]:
        return {path: self.texts[path].encode()[: limit + 1] for path in paths if path in self.texts}

    async def search(self, pattern: str, folder: str, most: int) -> list[str]:
        find = finder(f"(?m){pattern}")
        return [path for path in sorted(self.texts) if path.startswith(folder) and find(self.texts[path])][:most]


def plan(*units: str, rest: str = "") -> Subject:
    body = "".join(f"### U{number}. Part {'ABCDEF'[number - 1]}\n\n{text}\n\n" for number, text in enumerate(units, 1))
    return written(f"## Implementation units\n\n{body}{rest}")


def written(body: str) -> Subject:
    return read_subject("plan", PLAN, f"# Cart\n\n{body}\n".encode())


def grounded(subject: Subject, head: Files, base: Files | None = None) -> RepoFiles | str:
    return asyncio.run(read_repo_files(subject, Revisions(head, base or head, head)))


def check(subject: Subject, head: Files | None = None, base: Files | None = None) -> list[Finding]:
    grounds = grounded(subject, head, base) if head else None
    assert not isinstance(grounds, str), grounds
    return [finding for result in run_checks(subject, grounds, ()) for finding in result.findings]


def titles(subject: Subject, head: Files | None = None, base: Files | None = None) -> list[str]:
    return [finding.title for finding in check(subject, head, base)]


def audited(subject: Subject, head: Files, base: Files | None = None, off: Sequence[str] = ()) -> Audit:
    revisions = Revisions(head, base or head, head)
    files = asyncio.run(read_repo_files(subject, revisions, is_about_it=True))
    assert not isinstance(files, str), files
    return asyncio.run(audit_claims(subject, revisions, files, off))
