"""What there is to review in a pull request or issue."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from planharden import limits
from planharden.concurrently import all_of
from planharden.config.plan_paths import is_finished
from planharden.config.repository import RepoConfig
from planharden.errors import UnreadableError
from planharden.findings.report import UNLISTED_FILES, NotReviewed
from planharden.plan.folder import PlanFolder, plan_folder
from planharden.plan.multi_file import is_plan_folder, subject_of
from planharden.plan.subject import Subject, SubjectKind, of_files, read_subject
from planharden.ports.github import ChangedFile, ListedFile, ThreadReader
from planharden.ports.repository import Repository
from planharden.reading.plan_changes import filed_as_finished, former_names, is_changed_plan, touched_folders
from planharden.reading.snapshot import ThreadSnapshot

PASTED = "pasted plan"
# Each costs a request. Those past it are taken for plans, so that none passes unseen.
_MOST_FOLDERS = 100
_UNLISTED = NotReviewed(
    "limit",
    f"GitHub lists only {limits.FILES_PER_PULL:,} files of a pull request, and a plan may be among the rest. "
    "Split the pull request, or set the label `no-harden`.",
)
NO_FILE_LIST = NotReviewed(
    "limit",
    "GitHub could not list the files of this pull request, and a plan may be among them. "
    "Comment `/harden` to try again, split the pull request, or set the label `no-harden`.",
)
_NOT_FOUND = NotReviewed("unreadable", "GitHub did not return this file. Comment `/harden` to try again.")
_UNREAD_PART = "Mend or split the plan, or set the label `no-harden`."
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
    filed = filed_as_finished(files)

    def is_new_text(file: ChangedFile) -> bool:
        is_new = file.status in ("added", "copied") or becomes_a_plan(file, config)
        return file not in filed and file.status != "removed" and (file.edited or is_new)

    return [file.path for file in files if config.is_plan(file.path) and is_new_text(file)]


def becomes_a_plan(file: ChangedFile, config: RepoConfig) -> bool:
    """It is moved in from where nothing is reviewed, from among finished plans or designs, or from other settings."""
    was, now = file.previous_path, file.path
    if not (was and config.is_plan(now)):
        return False
    if (config.overrides_of([was]), config.code_of([was])) != (config.overrides_of([now]), config.code_of([now])):
        return True
    return (
        not config.is_plan(was) or is_finished(was) > is_finished(now) or config.is_design(was) > config.is_design(now)
    )


async def changed_names(
    github: ThreadReader, files: Sequence[ChangedFile], config: RepoConfig, revision: str
) -> list[str]:
    """The names of the plans that are added or changed, be it only in a supporting part or by the loss of a file."""
    certain = [subject_of(path)[0] for path in changed_plans(files, config)]
    touched = [name for name in touched_folders(files, config) if name not in certain]

    async def is_changed(name: str) -> bool:
        try:
            folder = plan_folder(name, (file.path for file in await github.folder(name, revision)))
        except UnreadableError:
            return True
        return folder is not None and is_changed_plan(folder, files, config)

    changed = [name for name in touched[:_MOST_FOLDERS] if await is_changed(name)]
    return list(dict.fromkeys([*certain, *changed, *touched[_MOST_FOLDERS:]]))


async def plan_files(github: ThreadReader, snapshot: ThreadSnapshot, named: Sequence[str]) -> list[Candidate]:
    """The named plans, as far as they exist, and those that the pull request changes."""
    revision = snapshot.queued_as or snapshot.head
    changed = await changed_names(github, snapshot.files, snapshot.config, revision)
    wanted = list(dict.fromkeys([*(subject_of(path)[0] for path in named), *changed]))
    former = former_names(snapshot.files)

    async def read(name: str) -> Candidate | None:
        try:
            if subject := await _read(github, name, revision):
                return Candidate(name, "plan", subject, former.get(name, ""))
        except UnreadableError as error:
            return Candidate(name, "plan", NotReviewed("unreadable", str(error)), former.get(name, ""))
        return Candidate(name, "plan", _NOT_FOUND) if name in changed else None

    found = await asyncio.gather(*map(read, wanted[: limits.PLANS_PER_PULL]))
    rest = [Candidate(name, "plan", _OVER_LIMIT) for name in wanted[limits.PLANS_PER_PULL :]]
    if snapshot.thread.pull and len(snapshot.files) >= limits.FILES_PER_PULL < snapshot.thread.pull.changed_files:
        rest.append(Candidate(UNLISTED_FILES, "plan", _UNLISTED))
    if snapshot.lacks_files:
        rest.append(Candidate(UNLISTED_FILES, "plan", NO_FILE_LIST))
    candidates = [item for item in found if item]
    return candidates + _changed_but_unread(candidates, snapshot.files) + rest


def _changed_but_unread(candidates: Sequence[Candidate], files: Sequence[ChangedFile]) -> list[Candidate]:
    """A change to a part that its folder's review leaves out must not pass on the strength of the other parts."""
    edited = {file.path for file in files if file.edited or file.status in ("added", "copied")}
    unread = (part for each in candidates if isinstance(each.subject, Subject) for part in each.subject.unread_parts)
    return [
        Candidate(path, "plan", NotReviewed("limit", f"This part of the plan is {why}. {_UNREAD_PART}"))
        for path, why in unread
        if path in edited
    ]


async def read_at(github: ThreadReader, name: str, revision: str) -> Subject | None:
    """An earlier version of a plan, if it can be read."""
    try:
        return await _read(github, subject_of(name)[0], revision)
    except UnreadableError:
        return None


async def read_in(repository: Repository, name: str, revision: str = "") -> Subject | None:
    """Through git. None if it has none of the plan's files. Raises UnreadableError."""
    name = subject_of(name)[0]
    if is_plan_folder(name) and (folder := plan_folder(name, (await repository.tree()).paths)):
        return folder.assembled(await repository.read(folder.wanted, limits.PLAN_BYTES), revision)
    found = await repository.read([name], limits.PLAN_BYTES)
    return of_files(name, list(found.items()), revision) if found else None


async def _read(github: ThreadReader, name: str, revision: str) -> Subject | None:
    if is_plan_folder(name) and (listed := {file.path: file for file in await github.folder(name, revision)}):
        folder = plan_folder(name, listed)
        return await _read_folder(github, folder, [listed[p] for p in folder.wanted], revision) if folder else None
    data = await github.file(name, revision, limits.PLAN_BYTES)
    return None if data is None else await asyncio.to_thread(of_files, name, [(name, data)], revision)


async def _read_folder(github: ThreadReader, folder: PlanFolder, files: Sequence[ListedFile], revision: str) -> Subject:
    if links := [file.path for file in files if not file.blob and folder.is_main_file(file.path)]:
        raise UnreadableError(f"{links[0]} is a symbolic link. Name the file that it points to.")

    async def read(file: ListedFile) -> tuple[str, bytes]:
        limit = folder.limit(file.path)
        # A file over its limit is refused for its length alone, so it need not be downloaded.
        return file.path, b"?" * (limit + 1) if file.size > limit else await github.content(file)

    contents = dict(await all_of(read(file) for file in files if file.blob))
    return await asyncio.to_thread(folder.assembled, contents, revision)


def issue_body(snapshot: ThreadSnapshot) -> Candidate:
    return of_text("issue", f"issue {snapshot.thread.number}", snapshot.thread.body, snapshot.thread.title)


def of_text(kind: SubjectKind, name: str, text: str, title: str = "") -> Candidate:
    try:
        return Candidate(name, kind, read_subject(kind, name, text.encode(errors="replace"), title=title))
    except UnreadableError as error:
        return Candidate(name, kind, NotReviewed("unreadable", str(error)))
