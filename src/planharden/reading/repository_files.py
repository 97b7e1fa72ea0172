"""Reads from the repository what the checks need to know about a subject."""

import sys

from planharden import limits
from planharden.checks.paths.files import RepoFiles, bare_path, parents
from planharden.plan.subject import Subject
from planharden.ports.repository import Revisions
from planharden.text.decode import decode_start

_IGNORE_BYTES = 64 * limits.KIB
_CITED_BYTES = 1 * limits.MIB
# A citation that is not looked up is taken to be right.
_MOST_CITED = 100
_MOST_NAMESAKES = 5


async def read_repo_files(subject: Subject, revisions: Revisions, is_about_it: bool = False) -> RepoFiles | str:
    """Gives the files, or why the plan does not seem to be about this repository. Raises RepositoryError."""
    head = await revisions.head.tree()
    base = head if revisions.base is revisions.head else await revisions.base.tree()
    ignore_files: dict[str, str] = {}
    line_counts: dict[str, int] = {}
    # Filled in below, so that the indexes that choose what to read are built only once.
    repo_files = RepoFiles(head, base, ignore_files, line_counts)
    named = {(file.path, document.path) for document in subject.documents for file in document.plan.files}
    absent = {(path, document) for path, document in named if not repo_files.candidates(path, document)}
    nested = {each for each in named if "/" in bare_path(each[0]) and not each[0].startswith(("/", "~"))}
    knows_a_folder = any(repo_files.has_folder(bare_path(path).partition("/")[0]) for path, _ in nested)
    if nested and nested <= absent and not (knows_a_folder or is_about_it):
        return "none of the folders that it names is in the repository"

    folders = {""} | {folder for each in absent for place in repo_files.places(*each) for folder in parents(place)}
    wanted = sorted(head.paths & {f"{folder}/.gitignore".lstrip("/") for folder in folders})
    for path, data in (await revisions.head.read(wanted, _IGNORE_BYTES)).items():
        ignore_files[path.rpartition("/")[0]] = decode_start(data, _IGNORE_BYTES) or ""
    if cited := _cited(subject, repo_files):
        for repository in (revisions.head,) if base is head else (revisions.head, revisions.base):
            for path, data in (await repository.read(cited, _CITED_BYTES)).items():
                line_counts[path] = max(line_counts.get(path, 0), _count_lines(data))
    return repo_files


def _cited(subject: Subject, repo_files: RepoFiles) -> list[str]:
    found = (repo_files.candidates(f.path, d.path) for d in subject.documents for f in d.plan.files if f.cited_line)
    return list(dict.fromkeys(path for paths in found if len(paths) <= _MOST_NAMESAKES for path in paths))[:_MOST_CITED]


def _count_lines(data: bytes) -> int:
    """A file that was cut short, or whose text is kept in LFS, may have any number."""
    unknown = len(data) > _CITED_BYTES or data.startswith(b"version https://git-lfs")
    return sys.maxsize if unknown else len(data.splitlines())
