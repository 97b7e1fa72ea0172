"""What one use of a tool may see and show, and how it says what it cannot see."""

import asyncio
import difflib
import posixpath
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from planharden import limits
from planharden.checks.paths.files import RepoFiles, parents
from planharden.panel.prompts import as_data
from planharden.ports.repository import Repository
from planharden.text.file_text import sendable
from planharden.text.secret_files import looks_secret
from planharden.text.strings import counted

READ_BYTES = 1 * limits.MIB
_MOST_COMPARED = 2_000


class Refused(Exception):
    def __init__(self, reason: str, near: Collection[str] = ()) -> None:
        super().__init__(f"{reason} Near it:\n{as_listing(near, 'paths')}" if near else reason)


@dataclass(frozen=True)
class Sight:
    repository: Repository
    files: RepoFiles
    # In characters.
    room: int

    @property
    def paths(self) -> frozenset[str]:
        return self.files.head.paths

    @property
    def out_of_sight(self) -> str:
        """What no tool looks into, for an answer that found nothing."""
        tree = self.files.head
        kinds = ((tree.submodules, "submodule"), (tree.symlinks, "symbolic link"))
        places = [counted(len(paths), kind) for paths, kind in kinds if paths]
        return ", ".join(["what git ignores (dependencies, generated files)", *places])

    def place(self, written: str) -> str:
        """The path from the root, unless it leads where the tools cannot see."""
        path, tree = posixpath.normpath(written.lstrip("/")), self.files.head
        if path.partition("/")[0] == "..":
            raise Refused("That path is outside the repository.")
        if not (tree.submodules | tree.symlinks).isdisjoint([path, *parents(path)]):
            raise Refused(
                "That is in a submodule or behind a symbolic link. These are not followed, so what it holds is unknown."
            )
        if path in self.paths and looks_secret(path):
            raise Refused("That file exists, but its name suggests that it holds secrets, so it is never read.")
        return "" if path == "." else path

    def is_folder(self, path: str) -> bool:
        return not path or any(other.startswith(f"{path}/") for other in self.paths)

    async def no_file(self, path: str) -> Refused:
        near = [other for other in await asyncio.to_thread(_near, path, self.paths) if not looks_secret(other)]
        return Refused(self._ignored(path) or "There is no such file among those that git tracks.", near)

    async def no_folder(self, folder: str) -> Refused:
        def near() -> list[str]:
            deepest = {path.rpartition("/")[0] for path in self.paths}
            return _near(folder, {above for each in deepest for above in parents(f"{each}/") if above})

        said = self._ignored(f"{folder}/any") or "There is no such folder among those that git tracks."
        return Refused(said, await asyncio.to_thread(near))

    def _ignored(self, path: str) -> str:
        return "Git ignores that path, so the tools cannot see it. It may exist." if self.files.hides(path, "") else ""


def fitting(lines: Iterable[str], room: int) -> list[str]:
    """Whole lines, but for a first one that is too long by itself."""
    kept: list[str] = []
    for line in lines:
        if kept and len(line) >= room:
            break
        kept.append(line[:room])
        room -= len(line) + 1
    return kept


def as_listing(lines: Iterable[str], label: str) -> str:
    return as_data(sendable("\n".join(lines)), label)


def _near(wanted: str, paths: Collection[str]) -> list[str]:
    """Comparing is slow, so only namesakes and the paths that begin most like it are compared."""
    lower = wanted.lower()
    stem = posixpath.basename(lower).partition(".")[0]

    def distance(path: str) -> tuple[bool, int, str]:
        namesake = bool(stem) and path.lower().rpartition("/")[2].partition(".")[0] == stem
        return not namesake, -len(posixpath.commonprefix([lower, path.lower()])), path

    likely = sorted(map(distance, paths))[:_MOST_COMPARED]
    alike = difflib.get_close_matches(wanted, [path for _, _, path in likely], 3, 0.7)
    return list(dict.fromkeys(alike + [path for other, _, path in likely[:2] if not other]))
