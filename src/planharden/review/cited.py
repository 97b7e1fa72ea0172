"""Reads the files that the critics cite as evidence."""

import asyncio
from collections.abc import Iterable, Sequence

from planharden import limits
from planharden.checks.paths.files import RepoFiles
from planharden.findings.from_critics.evidence import Cited, cited_path
from planharden.findings.from_critics.schema import CitedFile
from planharden.panel.repository_view.file_kinds import kind_of
from planharden.plan.quotes import QuoteIndex
from planharden.plan.subject import Subject
from planharden.ports.repository import Repository, RepositoryError
from planharden.text.file_text import file_text
from planharden.text.secret_files import looks_secret

_MOST_CITED = 100
_MOST_READ = 200


async def read_cited(
    items: Iterable[CitedFile], subjects: Sequence[Subject], head: Repository | None, repo_files: RepoFiles | None
) -> Cited:
    written = list(map(cited_path, items))
    around = {name: [(name, QuoteIndex(text.split("\n")))] for s in subjects for name, text in s.wayfinder.evidence}
    if not (head and repo_files):
        return Cited(around, readable=bool(around))
    own = {document.path for subject in subjects for document in subject.documents}
    # The plan is no evidence of what the repository holds.
    meant = {path: repo_files.resolve(path, "") for path in list(dict.fromkeys(written))[:_MOST_CITED] if path}
    guessed = {path: _with_more_folders(path, repo_files, fit) for path, fit in meant.items() if len(fit) < 2}
    wanted: set[str] = set()
    for paths in (meant, guessed):
        for path, fitting in sorted(paths.items(), key=lambda pair: len(pair[1])):
            allowed = [real for real in fitting if not looks_secret(real) and real not in own]
            paths[path] = allowed if len(wanted.union(allowed)) <= _MOST_READ else []
            wanted.update(paths[path])
    try:
        contents = await head.read(sorted(wanted), limits.PLAN_BYTES)
    except RepositoryError:
        return Cited(around)
    indexes = await asyncio.to_thread(lambda: {path: _index(path, data) for path, data in contents.items()})
    files, guesses = (
        {path: found for path, fit in paths.items() if (found := [(p, indexes[p]) for p in fit if p in indexes])}
        for paths in (meant, guessed)
    )
    return Cited(around | files, readable=True, guessed=guesses)


def _with_more_folders(path: str, files: RepoFiles, known: Sequence[str]) -> list[str]:
    """The other files of that name whose path has the written folders, in their order."""
    parts = [part for part in path.split("/") if part.strip(".…")]

    def fits(real: str) -> bool:
        rest = iter(real.split("/"))
        return all(part in rest for part in parts)

    return [real for real in files.files.ending_in(parts[-1]) if real not in known and fits(real)] if parts else []


def _index(path: str, data: bytes) -> QuoteIndex:
    file = file_text(data, limits.PLAN_BYTES)
    return QuoteIndex(file.lines if file else [], is_code=kind_of(path) != "document")
