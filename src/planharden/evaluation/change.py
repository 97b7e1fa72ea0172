"""A case's change: files that replace or join those of its repository."""

import difflib
from pathlib import Path

from planharden.errors import InputError
from planharden.evaluation.cases import Case
from planharden.ports.github import ChangedFile
from planharden.text.decode import decode_start
from planharden.verify.compare import CodeChange

_NAME = "change"


def change_of(case: Case, repository: Path, scratch: Path) -> CodeChange | None:
    """An empty file stands for one that the change removes."""
    if not ((case.folder / _NAME).is_dir() or (case.folder / f"{_NAME}.txtar").exists()):
        return None
    root, files = case.unpack(_NAME, scratch), []
    for file in sorted(file for file in root.rglob("*") if file.is_file()):
        path = file.relative_to(root).as_posix()
        old, new = _lines(repository / path), _lines(file)
        if patch := "\n".join(list(difflib.unified_diff(old, new, lineterm=""))[2:]):
            files.append(
                ChangedFile(path, "modified" if old and new else "added" if new else "removed", "", True, patch)
            )
    if not files:
        raise InputError(f"{case.folder}: the change leaves the repository as it is.")
    return CodeChange(files=files, head="head", base="base")


def _lines(file: Path) -> list[str]:
    data = file.read_bytes() if file.is_file() else b""
    return (decode_start(data, len(data)) or "").splitlines()
