"""Which plans a change is about, as far as its list of files can tell."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from planharden.config.plan_paths import is_finished
from planharden.config.repository import RepoConfig
from planharden.plan.folder import PlanFolder
from planharden.plan.multi_file import folder_of, is_main, part_name, subject_of
from planharden.ports.github import ChangedFile


def belongs_to_a_plan(path: str, config: RepoConfig) -> bool:
    """It is a plan, or it is a part of one if its folder has the main files."""
    return config.is_plan(path) or (bool(folder_of(path)) and any(map(config.is_plan, subject_of(path)[1])))


def touched_folders(files: Sequence[ChangedFile], config: RepoConfig) -> list[str]:
    """Those that gain, lose or change a part, other than by being filed as finished. Each may hold a plan."""
    filed = filed_as_finished(files)
    paths = [path for file in files if file not in filed for path in (file.path, _moved_from(file)) if path]
    return list(dict.fromkeys(folder_of(path) for path in paths if folder_of(path) and belongs_to_a_plan(path, config)))


def is_changed_plan(folder: PlanFolder, files: Sequence[ChangedFile], config: RepoConfig) -> bool:
    """Of a folder that is touched: whether it holds a plan, which has not just moved here whole."""
    if not any(map(config.is_plan, folder.wanted)):
        return False
    came_from = {file.path: folder_of(_moved_from(file)) for file in files if not file.edited}
    origin, *others = {came_from.get(path, "") for path in folder.wanted}
    lost_a_part = any(file.status == "removed" and folder_of(file.path) == origin for file in files)
    return bool(others) or origin in ("", folder.name) or lost_a_part


def former_names(files: Sequence[ChangedFile]) -> dict[str, str]:
    """By the present name of each plan that a change renames. A supporting part may move without its plan."""
    moved = (file for file in files if file.previous_path and not _is_supporting(file.path))
    return {subject_of(file.path)[0]: subject_of(file.previous_path)[0] for file in moved}


def _is_supporting(path: str) -> bool:
    return bool(folder := folder_of(path)) and not is_main(part_name(folder, path))


def _moved_from(file: ChangedFile) -> str:
    return file.previous_path if file.status == "renamed" else ""


def filed_as_finished(files: Sequence[ChangedFile]) -> set[ChangedFile]:
    """A file that was also much changed is listed as removed and added."""
    removed = {PurePosixPath(file.path).name for file in files if file.status == "removed"}
    return {
        file
        for file in files
        if file.status == "renamed" or (file.status == "added" and PurePosixPath(file.path).name in removed)
        if is_finished(subject_of(file.path)[1][0])
    }
