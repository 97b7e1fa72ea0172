"""What there is to review in a pull request or issue."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from planharden import limits
from planharden.config.plan_paths import is_finished
from planharden.config.repository import RepoConfig
from planharden.errors import UnreadableError
from planharden.findings.report import NotReviewed
from planharden.plan.multi_file import subject_of
from planharden.plan.subject import Subject, SubjectKind, of_files, read_subject
from planharden.ports.github import ChangedFile, ThreadReader
from planharden.ports.repository import Repository
from planharden.reading.snapshot import ThreadSnapshot

PASTED = "pasted plan"
_UNLISTED = NotReviewed(
    "limit",
    f"GitHub lists only {limits.FILES_PER_PULL:,} files of a pull request, and a plan may be among the rest. "
    "Split the pull request, or set the label `no-harden`.",
)
_NOT_FOUND = NotReviewed("unreadable", "GitHub did not return this file. Comment `/harden` to try again.")
_OVER_LIMIT = NotReviewed(
    "limit",
    f"At most {limits.PLANS_PER_PULL} plans are reviewed in one pull request. "
    "Name this one with `/harden PATH`, or split the pull request.",
)


@dataclass(frozen=True)
class Candidate:
    name: str
    kind: SubjectKind
    # A Hold if it cannot be reviewed.
    subject: Subject | NotReviewed
    former_name: str = ""


def changed_plans(files: Sequence[ChangedFile], config: RepoConfig) -> list[str]:
    """Plans that are added or changed. Deleting one, renaming one or filing one as finished is neither."""
    removed = {PurePosixPath(file.path).name for file in files if file.status == "removed"}

    def is_new_text(file: ChangedFile) -> bool:
        moved = file.status == "renamed" or (file.status == "added" and PurePosixPath(file.path).name in removed)
        if moved and is_finished(file.path):
            return False
        is_new = file.status in ("added", "copied") or becomes_a_plan(file, config)
        return file.status != "removed" and (file.edited or is_new)

    return [file.path for file in files if config.is_plan(file.path) and is_new_text(file)]


def becomes_a_plan(file: ChangedFile, config: RepoConfig) -> bool:
    """It is moved in from where nothing is reviewed, or from among the finished plans."""
    was = file.previous_path
    return (
        bool(was)
        and config.is_plan(file.path)
        and (not config.is_plan(was) or is_finished(was) > is_finished(file.path))
    )


def former_names(files: Sequence[ChangedFile]) -> dict[str, str]:
    """By the present name of each plan that a change renames."""
    return {subject_of(file.path)[0]: subject_of(file.previous_path)[0] for file in files if file.previous_path}


async def plan_files(github: ThreadReader, snapshot: ThreadSnapshot, named: Sequence[str]) -> list[Candidate]:
    """The named plans, as far as they exist, and those that the pull request changes."""
    changed = changed_plans(snapshot.files, snapshot.config)
    wanted = list(dict(map(subject_of, [*named, *changed])).items())
    former = former_names(snapshot.files)

    async def read(name: str, paths: list[str]) -> Candidate | None:
        try:
            if subject := await _read(github, name, paths, snapshot.queued_as or snapshot.head):
                return Candidate(name, "plan", subject, former.get(name, ""))
        except UnreadableError as error:
            return Candidate(name, "plan", NotReviewed("unreadable", str(error)), former.get(name, ""))
        return None if set(paths).isdisjoint(changed) else Candidate(name, "plan", _NOT_FOUND)

    found = await asyncio.gather(*(read(*each) for each in wanted[: limits.PLANS_PER_PULL]))
    rest = [Candidate(name, "plan", _OVER_LIMIT) for name, _ in wanted[limits.PLANS_PER_PULL :]]
    if snapshot.thread.pull and len(snapshot.files) >= limits.FILES_PER_PULL < snapshot.thread.pull.changed_files:
        rest.append(Candidate("files that GitHub does not list", "plan", _UNLISTED))
    return [item for item in found if item] + rest


async def read_at(github: ThreadReader, name: str, revision: str) -> Subject | None:
    """An earlier version of a plan, if it can be read."""
    try:
        return await _read(github, *subject_of(name), revision)
    except UnreadableError:
        return None


async def read_in(repository: Repository, name: str, revision: str = "") -> Subject | None:
    """Through git. None if it has none of the plan's files. Raises UnreadableError."""
    paths = subject_of(name)[1]
    found = await repository.read(paths, limits.PLAN_BYTES)
    return of_files(name, [(path, found[path]) for path in paths if path in found], revision) if found else None


async def _read(github: ThreadReader, name: str, paths: list[str], revision: str) -> Subject | None:
    contents = await asyncio.gather(*(github.file(path, revision, limits.PLAN_BYTES) for path in paths))
    files = [(path, data) for path, data in zip(paths, contents, strict=True) if data is not None]
    return await asyncio.to_thread(of_files, name, files, revision) if files else None


def issue_body(snapshot: ThreadSnapshot) -> Candidate:
    return of_text("issue", f"issue {snapshot.thread.number}", snapshot.thread.body, snapshot.thread.title)


def of_text(kind: SubjectKind, name: str, text: str, title: str = "") -> Candidate:
    try:
        return Candidate(name, kind, read_subject(kind, name, text.encode(errors="replace"), title=title))
    except UnreadableError as error:
        return Candidate(name, kind, NotReviewed("unreadable", str(error)))
