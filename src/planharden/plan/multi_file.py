"""Tools that spread one plan over the files of a folder, known by their paths alone."""

import re
from dataclasses import dataclass
from functools import lru_cache

STEPS_FILE = "tasks.md"
_TEXT = r"\.(?:md|mdx|markdown|txt|rst|adoc|asciidoc)"
_PROSE = re.compile(rf"{_TEXT}$", re.IGNORECASE)
_DOCUMENT = re.compile(rf"(?:{_TEXT}|\.html?)$", re.IGNORECASE)


@dataclass(frozen=True)
class _Layout:
    folder: str
    # In reading order.
    main: tuple[str, ...]
    # Paths within the folder, in reading order too.
    supporting: tuple[str, ...]


# Specs may be grouped in folders.
_SPECS = r"specs/[^/]+(?:/(?!(?:contracts|checklists)$)[^/]+)?"
# The first that fits decides, as an OpenSpec change holds a `specs` folder of its own.
_LAYOUTS = (
    _Layout(
        r"openspec/changes/(?:archive/)?[^/]+",
        ("proposal.md", "design.md", "tasks.md"),
        (rf"specs/.+{_TEXT}", rf".+{_TEXT}"),
    ),
    _Layout(
        rf"\.kiro/{_SPECS}",
        ("requirements.md", "bugfix.md", "design.md", "tasks.md"),
        (rf"[^/]+{_TEXT}", r"contracts/.+", r"checklists/.+"),
    ),
    _Layout(
        rf"(?<!openspec/)(?<!\.kiro/){_SPECS}",
        ("spec.md", "plan.md", "tasks.md"),
        (r"research\.md", r"data-model\.md", r"contracts/.+", r"quickstart\.md", r"checklists/.+"),
    ),
)
_FOLDERS = [(layout, re.compile(rf"(?:^|/){layout.folder}$", re.IGNORECASE)) for layout in _LAYOUTS]
_MAIN = {name for layout in _LAYOUTS for name in layout.main}
# A file that would be a plan anywhere else is no mere support here.
_NAMED_A_PLAN = re.compile(rf"(?:plans/.+|[^/]*[._-]plan|(?:implementation|refactor)_plan[^/]*){_TEXT}")
# How far below its plan's folder a part may lie.
_DEEPEST = 8


def subject_of(path: str) -> tuple[str, list[str]]:
    """The name of the subject that a file or folder belongs to, and the main files that it may have."""
    name = folder_of(path) or path.rstrip("/")
    layout = _layout_of(name)
    return (name, [f"{name}/{main}" for main in layout.main]) if layout else (path, [path])


def paths_of_plan(name: str) -> list[str]:
    """What a pattern is tried on: the file, or the main files that the folder may have."""
    return subject_of(name)[1]


def folder_of(path: str) -> str:
    """The folder of the plan that this file would be a part of; empty if there is none."""
    if "specs/" not in path.lower() and "openspec/" not in path.lower():
        return ""
    folders = [path.rsplit("/", depth)[0] for depth in range(1, min(path.count("/"), _DEEPEST) + 1)]
    for layout in _LAYOUTS:
        for folder in folders:
            if _layout_of(folder) is layout and _rank(layout, path[len(folder) + 1 :]) is not None:
                return folder
    return ""


def is_plan_folder(name: str) -> bool:
    return _layout_of(name) is not None


def parts_among(folder: str, paths: list[str]) -> list[str]:
    """Those that are parts of the plan in this folder, in reading order."""
    layout = _layout_of(folder)
    own = [path for path in paths if folder_of(path) == folder]
    return sorted(own, key=lambda path: (_rank(layout, part_name(folder, path)), path)) if layout else []


def part_name(subject: str, path: str) -> str:
    """What a document is called within its subject, which stays the same when the subject is renamed."""
    if subject == "." or path.startswith(f"{subject}/"):
        return path.removeprefix(f"{subject}/")
    return path.rpartition("/")[2]


def is_main(part: str) -> bool:
    return part.lower() in _MAIN or bool(_NAMED_A_PLAN.fullmatch(part.lower()))


def is_prose(path: str) -> bool:
    return bool(_PROSE.search(path))


def is_document(path: str) -> bool:
    return bool(_DOCUMENT.search(path))


def is_bookkeeping(part: str) -> bool:
    """What a tool keeps for itself beside a plan."""
    return part.lower() == "spec.json" or any(name.startswith(".") for name in part.split("/"))


@lru_cache(maxsize=1024)
def _layout_of(folder: str) -> _Layout | None:
    return None if is_document(folder) else next((each for each, pattern in _FOLDERS if pattern.search(folder)), None)


def _rank(layout: _Layout, part: str) -> int | None:
    if is_bookkeeping(part):
        return None
    patterns = [*map(re.escape, layout.main), *layout.supporting]
    return next((rank for rank, pattern in enumerate(patterns) if re.fullmatch(pattern, part, re.IGNORECASE)), None)
