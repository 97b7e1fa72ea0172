"""A relative link that leads nowhere."""

import posixpath
import re
from collections.abc import Iterator

from planharden.checks.lines import finding, prose, replacement, settled
from planharden.checks.paths.created import Made
from planharden.checks.paths.files import RepoFiles, bare_path, from_document
from planharden.checks.paths.typos import NearMatches
from planharden.findings.finding import Finding
from planharden.plan.outline.paths import spot_links
from planharden.plan.subject import Document, Subject

# Not a placeholder such as (url) or (<name>.md), a site's route, or a host without its scheme.
_FILE_OR_FOLDER = re.compile(r"(?![/~]|www\.|[\w.-]+\.(?:com|org|net|io|dev)\b|path/to)[^<>{}$*@]*(?:\.\w{1,8}|/)")


def broken_links(subject: Subject, repo_files: RepoFiles) -> Iterator[Finding]:
    if not any("](" in document.text for document in subject.documents):
        return
    made, near = Made(subject, repo_files.earlier), NearMatches(repo_files)
    for document in subject.documents:
        folder = posixpath.dirname(document.path)
        if folder and not repo_files.has_folder(folder):
            continue
        for line, link in _links(document):
            target = from_document(link, document.path)
            moved = repo_files.candidates(link, document.path)
            # Editors' agents write links from the root, or from the package that they work in.
            rootless = not link.startswith(("./", "../")) and moved
            if target.startswith("..") or target == "." or target in repo_files.paths or rootless:
                continue
            is_folder = repo_files.has_folder(bare_path(link)) or repo_files.has_folder(target)
            if is_folder or link.removeprefix("./") in repo_files.paths:
                continue
            if made.holds(link) or repo_files.hides(link, document.path):
                continue
            meant = near.misspelt(target) or (moved[0] if len(moved) == 1 else "")
            better = posixpath.relpath(f"/{meant}", f"/{folder}") if meant in repo_files.paths else ""
            yield finding(
                "broken-reference",
                document,
                line,
                f"The link to `{link}` leads nowhere",
                f"`{target}` is not in the repository, and no step creates it.",
                f"Link to `{better}`, if that is the file meant."
                if better
                else "Correct the link, or commit the file.",
                severity="low",
                edit=replacement(document, line, f"]({link}", f"]({better.replace(' ', '%20')}") if better else None,
            )


def _links(document: Document) -> Iterator[tuple[int, str]]:
    quiet = settled(document)
    # A file that the plan works on is the missing-file check's to report.
    seen = {file.path for file in document.plan.files if file.action != "mention" or file.cited_line}
    for block, line, text in prose(document):
        if "](" in text and not quiet[line] and not block.quoted:
            for link in spot_links(text):
                if link.path not in seen and _FILE_OR_FOLDER.fullmatch(link.path):
                    seen.add(link.path)
                    yield line, link.path
