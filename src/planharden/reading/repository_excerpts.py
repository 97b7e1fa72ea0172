"""Reads the part of the repository that every critic is shown."""

import asyncio

from planharden.checks.paths.files import RepoFiles, bare_path, from_document
from planharden.checks.paths.suffixes import SuffixIndex
from planharden.panel.repository_view.excerpts import names_in_code
from planharden.panel.repository_view.select import FILE_BYTES, ChosenFiles, Wanted, context_prompt, select
from planharden.plan.subject import Subject
from planharden.ports.repository import Revisions

# A name that fits more files than this says too little about which is meant.
_MOST_NAMESAKES = 2


async def repository_context(subject: Subject, revisions: Revisions, repo_files: RepoFiles) -> str:
    """Raises RepositoryError."""
    selection = await asyncio.to_thread(_select, subject, repo_files)
    contents = await revisions.head.read(selection.to_read, FILE_BYTES) if selection.to_read else {}
    return await asyncio.to_thread(lambda: context_prompt(selection, contents, names_in_code(subject)))


def _select(subject: Subject, repo_files: RepoFiles) -> ChosenFiles:
    files = [(file, document.path) for document in subject.documents for file in document.plan.files]
    places = dict.fromkeys(_place(file.path, where, repo_files) for file, where in files if file.action == "create")
    made = SuffixIndex(places)
    named: dict[str, Wanted] = {}
    for file, where in files:
        if file.action == "create":
            found = [_place(file.path, where, repo_files)]
        else:
            # "route.ts" means the plan's own new one sooner than a namesake elsewhere.
            is_new = bare_path(file.path) not in repo_files.head.paths and made.ending_in(bare_path(file.path))
            found = [] if is_new else repo_files.resolve(file.path, where)
        for path in found if len(found) <= _MOST_NAMESAKES else ():
            known = named.get(path, Wanted(path, "mention"))
            action = file.action if known.action == "mention" and len(found) == 1 else known.action
            cited = dict.fromkeys(filter(None, (*known.cited, file.cited_line)))
            named[path] = Wanted(path, action, tuple(cited))
    # A bare name beside a fuller spelling of it is the same file.
    created = [p for p in places if p not in repo_files.head.paths and ("/" in p or len(made.ending_in(p)) == 1)]
    return select(repo_files.head, list(named.values()), created, {document.path for document in subject.documents})


def _place(path: str, document_path: str, repo_files: RepoFiles) -> str:
    """Where a new file goes. A plan may spell its path from a package's folder, or from its own."""
    bare = bare_path(path)
    if path.startswith("../"):
        return bare_path(from_document(path, document_path))
    top = bare.partition("/")[0]
    if "/" not in bare or top in repo_files.folders.ending_in(top):
        return bare
    for start in (bare.rpartition("/")[0], top):
        if len(folders := repo_files.folders.ending_in(start)) == 1:
            return folders[0] + bare[len(start) :]
    return bare
