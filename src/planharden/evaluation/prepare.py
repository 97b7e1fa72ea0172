"""A case made ready for review, with the places of its defects."""

from dataclasses import dataclass
from pathlib import Path

from planharden.config.repository import RepoConfig, config_of
from planharden.errors import InputError
from planharden.evaluation.case_issues import subject_of_issues
from planharden.evaluation.cases import Case, Defect
from planharden.evaluation.change import change_of
from planharden.git.checkout import open_checkout
from planharden.plan.subject import Subject, read_subject
from planharden.ports.repository import Revisions
from planharden.settings import process_environment
from planharden.verify.compare import CodeChange

# Not the case's name, which might give its answer away.
_PLAN_FOLDER = "docs/plans"
_OTHER = "other.md"
_NEAR_LINES = 3


@dataclass(frozen=True)
class Specimen:
    case: Case
    subject: Subject
    repository: Revisions
    config: RepoConfig
    # With one, the case is about its implementation and not about the plan.
    change: CodeChange | None = None
    # Or about whether it collides with this other open plan.
    other: Subject | None = None

    def is_at(self, defect: Defect, path: str, start: int, end: int) -> bool:
        """Whether those lines are at one of the defect's quotes, or in the same step or section."""
        document = self.subject.document(path)
        for first, last in (place for quote in defect.quotes for place in (document.find(quote) if document else [])):
            anchor = document.anchor_at(first) if document else None
            if start <= last + _NEAR_LINES and first - _NEAR_LINES <= end:
                return True
            if anchor and anchor.level != 1 and anchor.start_line <= start <= anchor.end_line:
                return True
        return False


async def prepare_case(case: Case, scratch: Path) -> Specimen:
    root = case.unpack("repository", scratch)
    config = config_of(root)
    name = "plan.html" if (case.folder / "plan.html").exists() else "plan.md"
    if case.labels.issues:
        subject = await subject_of_issues(case.labels.issues, config)
    else:
        subject = read_subject("plan", f"{_PLAN_FOLDER}/{name}", case.read(name).encode())
    for quote in (quote for defect in case.labels.defects for quote in defect.quotes):
        if not any(document.find(quote) for document in subject.documents):
            raise InputError(f'{case.folder}: the quote "{quote}" is not in the plan.')
    files = (await open_checkout(root, "", process_environment())).head
    has_other = (case.folder / _OTHER).exists()
    other = read_subject("plan", f"{_PLAN_FOLDER}/{_OTHER}", case.read(_OTHER).encode()) if has_other else None
    return Specimen(case, subject, Revisions(files, files, files), config, change_of(case, root, scratch), other)
