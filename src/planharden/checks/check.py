"""What a free check is."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import get_args

from planharden.checks.paths.files import RepoFiles
from planharden.findings.finding import Finding
from planharden.plan.subject import Subject, SubjectKind

EVERY_SUBJECT: tuple[SubjectKind, ...] = get_args(SubjectKind)


@dataclass(frozen=True)
class Check:
    """A rule that code can apply. Its file lists it in `CHECKS`."""

    find: Callable[[Subject, RepoFiles], Iterable[Finding]]
    # Without this it runs even where the repository cannot be read, and is then given no files.
    needs_repository: bool = False
    # A map is vague on purpose, and a ticket is an open question.
    subjects: Collection[SubjectKind] = ("plan", "issue", "pasted")
    # Tells apart the rules that share a file, and so a switch.
    rule: str = ""
