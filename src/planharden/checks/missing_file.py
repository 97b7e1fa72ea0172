"""A file that the plan takes for granted and the repository does not have."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename

from planharden.checks.check import Check
from planharden.checks.lines import finding, replacement, settled
from planharden.checks.paths.created import Made
from planharden.checks.paths.files import RepoFiles, bare_path, from_document
from planharden.checks.paths.typos import NearMatches
from planharden.findings.finding import Finding
from planharden.plan.outline.files import find_namings
from planharden.plan.subject import Document, Subject
from planharden.plan.types import Anchor, FileRef
from planharden.text.strings import counted

_NAME = "missing-file"
# A name that stands for many, or a file that is made on each machine.
_NOT_IN_GIT = re.compile(
    r"(?:^|/)(?:path/to|node_modules|site-packages|\.git|\.env(?:\.local)?$)|\.local\.|\.log$|\.\.\.|\$|"
    r"XX|xxx|NN|YYYY|(?:^|/)\[[^/]*[ -][^/]*\]|^[A-Z_]{3,}/"
)
# Named without a folder, these are as often written at run time as kept in the repository.
_DATA = re.compile(r"\.(?:json|jsonl|ya?ml|toml|ini|cfg|conf|txt|csv|xml|lock|md|html|png|svg)$|^\.")


def missing_files(subject: Subject, repo_files: RepoFiles) -> Iterator[Finding]:
    search = _Search(subject, repo_files)
    reported: set[tuple[str, int]] = set()
    for document in subject.documents:
        reading, quiet = _Reading(document), settled(document)
        for file in document.plan.files:
            if quiet[file.line] or not (file.action in ("modify", "delete") or file.cited_line):
                continue
            paths = repo_files.candidates(file.path, document.path)
            key = (bare_path(file.path), file.cited_line if paths else 0)
            if key not in reported and (
                found := search.past_end(reading, file) if paths else search.absent(reading, file)
            ):
                reported.add(key)
                yield found


class _Reading:
    """What one document says of its files, step by step."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._starts = [step.start_line for step in document.plan.steps]

    def step_at(self, line: int) -> Anchor | None:
        index = bisect_right(self._starts, line) - 1
        return step if index >= 0 and (step := self.document.plan.steps[index]).holds(line) else None

    def first_step(self, file: FileRef, *actions: str) -> Anchor | None:
        """The first step that names a file of this name with one of these actions."""
        steps = (self._first_steps.get((basename(file.path), action)) for action in actions)
        return min(filter(None, steps), key=lambda step: step.start_line, default=None)

    @cached_property
    def firm(self) -> set[FileRef]:
        return {naming.file for naming in find_namings(self.document.plan.blocks) if naming.firm}

    @cached_property
    def _first_steps(self) -> dict[tuple[str, str], Anchor]:
        steps: dict[tuple[str, str], Anchor] = {}
        for file in self.document.plan.files:
            if step := self.step_at(file.line):
                steps.setdefault((basename(file.path), file.action), step)
        return steps


class _Search:
    def __init__(self, subject: Subject, repo_files: RepoFiles) -> None:
        self._files = repo_files
        self._made = Made(subject, repo_files.earlier)
        self._near = NearMatches(repo_files)
        paths = {bare_path(file.path) for document in subject.documents for file in document.plan.files}
        self._under = Counter(path.partition("/")[0] for path in paths if "/" in path)

    def absent(self, reading: _Reading, file: FileRef) -> Finding | None:
        document, path = reading.document, bare_path(file.path)
        if not may_be_in_git(file.path, document.path) or self._files.has_folder(path):
            return None
        if self._made.holds(path):
            return None if self._files.hides(file.path, document.path) else _too_early(reading, file)
        firm = bool(file.cited_line) or file in reading.firm
        near = self._near.misspelt(path)
        if not near and not (firm and self._belongs_here(reading, file)):
            return None
        if self._files.hides(file.path, document.path):
            return None
        certain = firm and bool(near or ("/" in path and self._files.has_folder(path.rpartition("/")[0])))
        near = near or self._near.misplaced(path)
        verb = "cites a line of" if file.action not in ("modify", "delete") else f"says it will {file.action}"
        return finding(
            _NAME,
            document,
            file.line,
            f"`{path}` is not in the repository",
            f"The plan {verb} this file, but no path in the repository ends so, and no step creates it.",
            f"Write `{near}`, if that is the file meant." if near else "Correct the path, or say that the file is new.",
            certain=certain,
            edit=replacement(document, file.line, path, near) if near else None,
            key=path,
        )

    def past_end(self, reading: _Reading, file: FileRef) -> Finding | None:
        paths = self._files.candidates(file.path, reading.document.path)
        counts = self._files.line_counts
        if not file.cited_line or not all(path in counts for path in paths):
            return None
        longest = max(counts[path] for path in paths)
        # Editors show an empty line after the last one.
        if file.cited_line <= longest + 1 or self._made.holds(file.path):
            return None
        if _comes_before(reading.first_step(file, "modify"), reading.step_at(file.line)):
            return None
        return finding(
            _NAME,
            reading.document,
            file.line,
            f"`{bare_path(file.path)}` has no line {file.cited_line}",
            f"The file has {counted(longest, 'line')}. The plan may have been written against another version of it.",
            "Cite the current lines, or name the function instead.",
            severity="low",
        )

    def _belongs_here(self, reading: _Reading, file: FileRef) -> bool:
        """Whether a file with no near match can only have been meant to be in this repository already."""
        path = bare_path(file.path)
        top, slash, _ = path.partition("/")
        # A step may make a file without a word for it: "Test: tests/test_cart.py".
        if _comes_before(reading.first_step(file, "mention"), reading.step_at(file.line)):
            return False
        if self._made.holds_folder_of(path) and not self._files.has_folder(path.rpartition("/")[0]):
            return False
        if not slash:
            return not _DATA.search(path)
        # Several files under an unknown folder are in another repository; a cited one is in a dependency.
        lone = self._under[top] == 1 and file.action != "mention" and not _DATA.search(path)
        return self._files.has_folder(top) or lone


def _too_early(reading: _Reading, file: FileRef) -> Finding | None:
    using, making = reading.step_at(file.line), reading.first_step(file, "create")
    if not making or not _comes_before(using, making) or not reading.document.plan.ordered:
        return None
    if making.done or file not in reading.firm or _comes_before(reading.first_step(file, "mention"), using):
        return None
    return finding(
        _NAME,
        reading.document,
        file.line,
        f"`{bare_path(file.path)}` is used before the step that creates it",
        f"The file is not in the repository, and is first created in a later step: {making.title}",
        "Swap the steps, or create the file in this one.",
        certain=False,
    )


def _comes_before(first: Anchor | None, second: Anchor | None) -> bool:
    return bool(first and second and first.start_line < second.start_line)


def may_be_in_git(path: str, document_path: str) -> bool:
    """Whether a path as written can mean one file of the repository."""
    return not _is_elsewhere(path, document_path) and not _NOT_IN_GIT.search(bare_path(path))


def _is_elsewhere(path: str, document_path: str) -> bool:
    """On the machine, in a package, or beside the repository."""
    if path.startswith("../"):
        # One ../ may as well start from the root as from the plan.
        return from_document(path, document_path).startswith("../") or not path.startswith("../../")
    return path.startswith(("/", "~")) or (path.startswith("@") and not path.startswith("@/"))


CHECKS = [Check(missing_files, needs_repository=True)]
