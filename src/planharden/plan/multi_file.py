"""Tools that spread one plan over the files of a folder."""

import re
from pathlib import PurePosixPath

# Each layout's files, in reading order.
_LAYOUTS = {
    r"\.kiro/specs/[^/]+": ("requirements.md", "design.md", "tasks.md"),
    r"openspec/changes/(archive/)?[^/]+": ("proposal.md", "design.md", "tasks.md"),
    r"specs/[^/]+": ("spec.md", "plan.md", "tasks.md"),
}
STEPS_FILE = "tasks.md"


def siblings_in(folder: str) -> list[str]:
    """The files that a plan in this folder may consist of; none unless the folder is such a plan's."""
    names = next((n for layout, n in _LAYOUTS.items() if re.search(rf"(^|/){layout}$", folder, re.IGNORECASE)), ())
    return [f"{folder}/{name}" for name in names]


def subject_of(path: str) -> tuple[str, list[str]]:
    """The name of the subject that a file belongs to, and the files that it may have."""
    folder = str(PurePosixPath(path).parent)
    for paths in (siblings_in(path.rstrip("/")), siblings_in(folder)):
        if path.lower() in (each.lower() for each in paths):
            return folder, [path if each.lower() == path.lower() else each for each in paths]
        if paths and paths[0].startswith(path.rstrip("/") + "/"):
            return path.rstrip("/"), paths
    return path, [path]
