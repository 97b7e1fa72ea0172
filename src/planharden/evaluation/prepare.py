"""A case made ready for review, with the places of its defects."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from planharden import limits
from planharden.checks.paths.files import RepoFiles
from planharden.config.repository import CONFIG_PATH, RepoConfig, config_of, parse_config
from planharden.errors import InputError
from planharden.evaluation.case_issues import subject_of_issues
from planharden.evaluation.cases import Case, Defect
from planharden.evaluation.change import change_of
from planharden.evaluation.sources import open_source
from planharden.git.checkout import open_checkout
from planharden.model.toolbox import Allowance, Toolbox
from planharden.plan.subject import Document, Subject, read_subject
from planharden.ports.repository import Revisions
from planharden.reading.plans import read_in
from planharden.reading.repository_files import read_repo_files
from planharden.review.tools.use import use_tool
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
    files: RepoFiles
    config: RepoConfig
    # With one, the case is about its implementation and not about the plan.
    change: CodeChange | None = None
    # Or about whether it collides with this other open plan.
    other: Subject | None = None

    def tools(self, allowance: Allowance) -> Toolbox:
        return Toolbox(partial(use_tool, self.repository.head, self.files), allowance)

    def is_at(self, defect: Defect, path: str, start: int, end: int) -> bool:
        """Whether those lines are at one of the defect's places, or in the same step or section."""
        if (document := self.subject.document(path)) is None:
            return False
        quoted = (place for quote in defect.quotes for place in document.find(quote))
        lines = defect.lines if document is _labelled(self.case, self.subject) else ()
        for first, last in (*quoted, *((line, line) for line in lines)):
            anchor = document.anchor_at(first)
            if start <= last + _NEAR_LINES and first - _NEAR_LINES <= end:
                return True
            if anchor and anchor.level != 1 and anchor.start_line <= start <= anchor.end_line:
                return True
        return False


async def prepare_case(case: Case, scratch: Path, mirrors: Path | None = None) -> Specimen:
    root = case.unpack("repository", scratch)
    if source := case.labels.source:
        repository = await open_source(source, mirrors)
        if (subject := await read_in(repository, source.path)) is None or not subject.document(source.path):
            raise InputError(f"{case.folder}: that commit has no file {source.path}.")
        config = parse_config((await repository.read([CONFIG_PATH], limits.PLAN_BYTES)).get(CONFIG_PATH, b""))
    else:
        repository, config = (await open_checkout(root, "", process_environment())).head, config_of(root)
        subject = await _own_subject(case, config)
    _check_places(case, subject)
    has_other = (case.folder / _OTHER).exists()
    other = read_subject("plan", f"{_PLAN_FOLDER}/{_OTHER}", case.read(_OTHER).encode()) if has_other else None
    revisions = Revisions(repository, repository, repository)
    files = await read_repo_files(subject, revisions, is_about_it=True)
    assert isinstance(files, RepoFiles)
    return Specimen(case, subject, revisions, files, config, change_of(case, root, scratch), other)


async def _own_subject(case: Case, config: RepoConfig) -> Subject:
    if case.labels.issues:
        return await subject_of_issues(case.labels.issues, config)
    name = "plan.html" if (case.folder / "plan.html").exists() else "plan.md"
    return read_subject("plan", f"{_PLAN_FOLDER}/{name}", case.read(name).encode())


def _labelled(case: Case, subject: Subject) -> Document:
    """The document that the labels' line numbers are of."""
    return (subject.document(case.labels.source.path) if case.labels.source else None) or subject.documents[0]


def _check_places(case: Case, subject: Subject) -> None:
    for defect in case.labels.defects:
        for quote in defect.quotes:
            if not any(document.find(quote) for document in subject.documents):
                raise InputError(f'{case.folder}: the quote "{quote}" is not in the plan.')
        if (line := max(defect.lines, default=0)) > len(_labelled(case, subject).lines):
            raise InputError(f"{case.folder}: the plan has no line {line}.")
