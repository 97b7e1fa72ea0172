"""A plan's files and the configuration, from the disk or, where git has left them off it, from git."""

import contextlib
import os
from pathlib import Path

from planharden import limits
from planharden.config.repository import CONFIG_PATH, RepoConfig
from planharden.errors import UnreadableError
from planharden.git import disk
from planharden.git.checkout import blob_content, skipped_files
from planharden.plan.folder import PlanFolder, plan_folder
from planharden.plan.multi_file import is_plan_folder
from planharden.ports.repository import RepositoryError
from planharden.text.decode import read_file


def checkout_config(root: Path) -> RepoConfig:
    from planharden.cli.shared_config import config_with_inherited

    path = root / CONFIG_PATH
    own = read_file(path, limits.CONFIG_BYTES) if path.exists() else _from_git(root, path)
    return config_with_inherited(root, own)


def local_folder(root: Path, folder: Path) -> PlanFolder | None:
    """Its paths are absolute. Files that git ignores count, since a whole plan may be kept out of git."""
    if not is_plan_folder(folder.as_posix()):
        return None
    try:
        on_disk = [(folder / path).as_posix() for path in disk.walk(folder).paths]
    except RepositoryError as error:
        raise UnreadableError(f"{folder} cannot be read: {error}.") from None
    return plan_folder(folder.as_posix(), {*on_disk, *skipped_below(root, folder)})


def read_parts(root: Path, folder: PlanFolder) -> dict[str, bytes]:
    """Leaves out links, and supporting parts that cannot be read."""
    contents = {}
    for part in (part for part in folder.wanted if not Path(part).is_symlink()):
        with contextlib.suppress(*([] if folder.is_main_file(part) else [UnreadableError])):
            contents[part] = read_local(root, Path(part), Path(part))
    return contents


def read_local(root: Path, given: Path, full: Path) -> bytes:
    """`given` is the path as it was typed, which an error names."""
    data = _from_git(root, full)
    return read_file(given, limits.PLAN_BYTES) if data is None else data[: limits.PLAN_BYTES + 1]


def skipped_below(root: Path, path: Path) -> dict[str, str]:
    """Object ids, by absolute path."""
    from planharden.settings import process_environment

    if not path.is_relative_to(root):
        return {}
    skipped = skipped_files(root, path.relative_to(root).as_posix(), process_environment())
    return {f"{root.as_posix()}/{name}": blob for name, blob in skipped.items()}


def _from_git(root: Path, path: Path) -> bytes | None:
    """None unless git tracks the file and has left it off the disk."""
    from planharden.settings import process_environment

    if os.path.lexists(path) or not (blob := skipped_below(root, path).get(path.as_posix())):
        return None
    if (data := blob_content(root, blob, process_environment())) is None:
        name = path.relative_to(root)
        raise UnreadableError(f"This partial clone has not fetched {name}. Add it with `git sparse-checkout add`.")
    return data
