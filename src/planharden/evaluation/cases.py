"""A case: a folder with case.yml, and a plan and its repository or a pointer to them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from planharden import limits
from planharden.config import yamlfile
from planharden.errors import InputError
from planharden.text.decode import read_text

CASE_FILE = "case.yml"
_FILE_STARTS = re.compile(r"^-- (.+) --\n", re.MULTILINE)


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Defect(_Strict):
    kind: str
    what: str
    # Every place where a reviewer might put the comment, by its words or by its line.
    quotes: tuple[str, ...] = ()
    lines: tuple[PositiveInt, ...] = ()
    in_repository: bool = False
    # The later commit that proves it, for whoever checks the label.
    fix_commit: str = ""

    @model_validator(mode="after")
    def _has_a_place(self) -> Self:
        if not (self.quotes or self.lines):
            raise ValueError("a defect needs `quotes` or `lines`")
        return self


class Source(_Strict):
    """A plan in a repository's history."""

    repository: str = Field(pattern=r"^https?://[\w.:-]+(/\w[\w.-]*){2,}$")
    commit: str = Field(pattern=r"^[0-9a-f]{40}$")
    path: str
    licence: str = ""

    @property
    def name(self) -> str:
        return "/".join(self.repository.removesuffix(".git").split("/")[-2:])


class CaseIssue(_Strict):
    number: int
    title: str
    labels: tuple[str, ...] = ()
    body: str = ""
    parent: int = 0
    closed: bool = False
    blocked_by: tuple[int, ...] = ()
    comments: tuple[str, ...] = ()


class Labels(_Strict):
    about: str = ""
    held_out: bool = False
    source: Source | None = None
    defects: tuple[Defect, ...]
    # Tempting findings that are wrong.
    traps: tuple[str, ...] = ()
    # In place of a plan: the first is reviewed.
    issues: tuple[CaseIssue, ...] = ()


@dataclass(frozen=True)
class Case:
    folder: Path
    labels: Labels

    @property
    def name(self) -> str:
        return self.folder.name

    def read(self, name: str, limit: int = limits.PLAN_BYTES) -> str:
        return read_text(self.folder / name, limit)

    def unpack(self, name: str, scratch: Path) -> Path:
        """The folder of that name; else the files of NAME.txtar, written below `scratch`; else an empty folder."""
        if (self.folder / name).is_dir():
            return (self.folder / name).resolve()
        root, archive = scratch / self.name / name, f"{name}.txtar"
        root.mkdir(parents=True, exist_ok=True)
        _, *parts = _FILE_STARTS.split(self.read(archive, 64 * limits.MIB) if (self.folder / archive).exists() else "")
        for path, text in zip(parts[::2], parts[1::2], strict=True):
            try:
                if not {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/")):
                    raise ValueError
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_text(text, encoding="utf-8")
            except (OSError, ValueError):
                raise InputError(f"{self.folder / archive}: {path} cannot be a file in a repository.") from None
        return root


def load_cases(folder: Path) -> list[Case]:
    """The folder is one case, or holds several."""
    files = [folder / CASE_FILE] if (folder / CASE_FILE).exists() else sorted(folder.glob(f"*/{CASE_FILE}"))
    if not files:
        raise InputError(f"{folder} holds no case. A case is a folder with a {CASE_FILE}; see docs/evaluation.md.")
    return [
        Case(file.parent.absolute(), yamlfile.load(Labels, read_text(file, limits.CONFIG_BYTES), str(file)))
        for file in files
    ]
