"""What a plan changes, and what it takes for granted. What is ticked, struck or excluded does neither."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from planharden.checks.lines import settled
from planharden.checks.paths.files import RepoFiles, bare_path
from planharden.plan.subject import Document, Subject
from planharden.plan.types import FileRef
from planharden.state.plans import Touch

_MOST = 300
_LONGEST_LINE = 2000
# Nearly every plan changes these, and git merges them line by line.
_EVERYONES = re.compile(
    r"(?i)(?:^|/)(?:(?:readme|changelog|changes|history|contributing|license|agents|claude)(?:\.[\w.-]+)?"
    r"|[^/]*(?:\.lock|\.lockb|-lock\.(?:json|ya?ml))|go\.(?:mod|sum)|package\.json|pyproject\.toml|cargo\.toml|gemfile"
    r"|composer\.json|pom\.xml|build\.gradle(?:\.kts)?|requirements[^/]*\.txt|\.gitignore|\.env\.\w+|__init__\.py)$"
)
_NAME = r"[`\"]?(?:\w{1,63}\.)?([A-Za-z_]\w{2,62})[`\"]?"
_TABLES = [
    re.compile(rf"\b(?:(?:ALTER|CREATE|DROP) TABLE (?:IF (?:NOT )?EXISTS )?|INSERT INTO |DELETE FROM ){_NAME}"),
    re.compile(rf"\bUPDATE {_NAME} SET\b"),
    re.compile(r"(?i)`([a-z_]\w{2,62})` table|\b(?:table|tabelle|tabla|tabela) `([a-z_]\w{2,62})`"),
]
_ROUTE = re.compile(r"\b(GET|POST|PUT|PATCH|DELETE)`? `?(/[\w/{}:<>\[\].-]{1,200})")
_PARAMETER = re.compile(r"(?<=/)(?:[{<\[:][^/]*)")


@dataclass(frozen=True)
class Reliance:
    # As the repository has it.
    path: str
    document: Document
    line: int


def touches_of(subject: Subject, repo_files: RepoFiles | None) -> tuple[Touch, ...]:
    found: dict[Touch, None] = {}
    for document, file in _files(subject):
        paths = repo_files.resolve(file.path, document.path) if repo_files and file.action != "create" else []
        path = paths[0] if len(paths) == 1 else bare_path(file.path)
        # A bare name that is no one file's, such as a new index.ts, may be anywhere.
        if file.action != "mention" and not _EVERYONES.search(path) and (len(paths) == 1 or "/" in path):
            found[Touch("file", path)] = None
    for document in subject.documents:
        quiet = settled(document)
        for line in (line[:_LONGEST_LINE] for number, line in enumerate(document.lines, 1) if not quiet[number]):
            found |= dict.fromkeys(_named_in(line))
    return tuple(found)[:_MOST]


def reliances_of(subject: Subject, repo_files: RepoFiles) -> list[Reliance]:
    """A file that the plan itself deletes or creates is none, and one that it only mentions counts within a step."""
    files = [(document, file, repo_files.resolve(file.path, document.path)) for document, file in _files(subject)]
    own = {path for _, file, paths in files if file.action in ("create", "delete") for path in paths}
    return [
        Reliance(paths[0], document, file.line)
        for document, file, paths in files
        if len(paths) == 1 and paths[0] not in own and not subject.document(paths[0])
        if file.action == "modify" or any(step.holds(file.line) for step in document.plan.steps)
    ][: 10 * _MOST]


def created_by(subject: Subject) -> list[tuple[str, str]]:
    """Each path as it is written, with its document's."""
    return [(file.path, document.path) for document, file in _files(subject) if file.action == "create"]


def _files(subject: Subject) -> Iterator[tuple[Document, FileRef]]:
    for document in subject.documents:
        quiet = settled(document)
        yield from ((document, file) for file in document.plan.files if not quiet[file.line])


def _named_in(line: str) -> Iterator[Touch]:
    for match in (match for pattern in _TABLES for match in pattern.finditer(line)):
        yield Touch("table", next(filter(None, match.groups())).lower())
    for method, path in _ROUTE.findall(line):
        yield Touch("route", f"{method} {_PARAMETER.sub('*', path).rstrip('/.:')}")
