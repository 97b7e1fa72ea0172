"""What there is to review in a pull request or issue."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from planharden import limits
from planharden.config.globs import is_finished
from planharden.config.repository import RepoConfig
from planharden.errors import UnreadableError
from planharden.findings.report import Hold
from planharden.flows.scene import Scene
from planharden.plan.subject import Subject, SubjectKind, read_subject
from planharden.ports import ThreadReader
from planharden.render.shown import ChangedFile

PASTED = "pasted plan"
_OVER_LIMIT = Hold(
    "limit",
    f"At most {limits.PLANS_PER_PULL} plans are reviewed in one pull request. "
    "Name this one with `/harden PATH`, or split the pull request.",
)


@dataclass(frozen=True)
class Candidate:
    name: str
    kind: SubjectKind
    # A Hold if it cannot be reviewed.
    subject: Subject | Hold
    former_name: str = ""


def changed_plans(files: Sequence[ChangedFile], config: RepoConfig) -> list[str]:
    """Plans that are added or changed. Deleting one, moving one or filing one as finished is neither."""
    removed = {PurePosixPath(file.path).name for file in files if file.status == "removed"}

    def is_new_text(file: ChangedFile) -> bool:
        moved = file.status == "renamed" or (file.status == "added" and PurePosixPath(file.path).name in removed)
        if moved and is_finished(file.path):
            return False
        return file.status != "removed" and (file.edited or file.status in ("added", "copied"))

    return [file.path for file in files if config.is_plan(file.path) and is_new_text(file)]


async def plan_files(github: ThreadReader, scene: Scene, named: Sequence[str]) -> list[Candidate]:
    """Named files that do not exist are left out."""
    paths = list(dict.fromkeys([*named, *changed_plans(scene.files, scene.setup.config)]))
    former = {file.path: file.previous_path for file in scene.files}

    async def read(path: str) -> Candidate | None:
        try:
            data = await github.file(path, scene.head, limits.PLAN_BYTES)
        except UnreadableError as error:
            return Candidate(path, "plan", Hold("unreadable", str(error)))
        if data is None:
            return None if path in named else Candidate(path, "plan", Hold("unreadable", f"{path} was not found."))
        return candidate("plan", path, data, scene.head, former_name=former.get(path, ""))

    found = await asyncio.gather(*map(read, paths[: limits.PLANS_PER_PULL]))
    rest = [Candidate(path, "plan", _OVER_LIMIT) for path in paths[limits.PLANS_PER_PULL :]]
    return [item for item in found if item] + rest


def issue_body(scene: Scene) -> Candidate:
    return candidate("issue", f"issue {scene.thread.number}", scene.thread.body.encode(), title=scene.thread.title)


def candidate(
    kind: SubjectKind, name: str, data: bytes, revision: str = "", title: str = "", former_name: str = ""
) -> Candidate:
    try:
        return Candidate(name, kind, read_subject(kind, name, data, revision, title), former_name)
    except UnreadableError as error:
        return Candidate(name, kind, Hold("unreadable", str(error)), former_name)
