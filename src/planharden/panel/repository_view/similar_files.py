"""The existing files that are most like one that a plan creates, judged by path alone."""

import heapq
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from planharden.panel.repository_view.file_kinds import is_test
from planharden.text.secret_files import looks_secret

MOST_SIBLINGS = 3
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TEST_WORDS = frozenset({"test", "tests", "spec", "cy"})
# These say little about how the files beside them are written.
_SCAFFOLDING = frozenset({"__init__.py", "__main__.py", "conftest.py", "index.ts", "index.js", "mod.rs", "doc.go"})
_SAME_KIND = {"yaml": "yml", "mjs": "js", "cjs": "js", "mts": "ts", "cts": "ts"}
_MOST_COMPARED = 300


@dataclass(frozen=True)
class _Shape:
    path: str
    folders: list[str]
    words: list[str]
    is_test: bool

    @property
    def role(self) -> list[str]:
        """The name's last word: route.ts, cart_controller.rb, CartService.java, cart.service.spec.ts."""
        return self.words[-1:]


class Neighbours:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_kind: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for path in paths:
            folder, _, name = path.rpartition("/")
            self._by_kind[_kind(name)][folder].append(name)

    def siblings(self, path: str) -> list[str]:
        """The nearest first. Tests pair with tests only."""
        new = _shape(path)
        others = [shape for shape in map(_shape, self._nearby(new)) if shape.is_test == new.is_test]
        parallel = {o.path for o in others if o.role == new.role and _is_parallel(o.folders, new.folders)}

        def tier(other: _Shape) -> int | None:
            if other.folders == new.folders:
                return 0 if other.role == new.role else 2
            if other.path in parallel:
                # Twice is a convention: a new route.ts is more like other routes than like the schema.ts beside it.
                return 1 if len(parallel) > 1 else 3
            if other.role == new.role and _shared(other.folders, new.folders):
                return 4
            is_close = other.folders == new.folders[:-1] or _is_parallel(other.folders, new.folders)
            return 5 if is_close else None

        ranked = [
            (rank, -_shared(o.folders, new.folders), -len(set(o.words) & set(new.words)), len(o.folders), o.path)
            for o in others
            if (rank := tier(o)) is not None
        ]
        return [entry[-1] for entry in heapq.nsmallest(MOST_SIBLINGS, ranked)]

    def _nearby(self, new: _Shape) -> list[str]:
        """A bounded number from the nearest folders, and as many again whose names hint at the same role."""
        name = posixpath.basename(new.path)
        folders = self._by_kind.get(_kind(name), {})

        def distance(folder: str) -> tuple[int, int, str]:
            segments = folder.split("/") if folder else []
            return -_shared(segments, new.folders), abs(len(segments) - len(new.folders)), folder

        role = "".join(new.role)
        close: list[str] = []
        alike: list[str] = []
        for folder in heapq.nsmallest(_MOST_COMPARED, folders, key=distance):
            prefix = f"{folder}/" if folder else ""
            names = sorted(other for other in folders[folder] if other == name or other not in _SCAFFOLDING)
            close += [prefix + other for other in names[: _MOST_COMPARED - len(close)]]
            alike += [prefix + other for other in names if role in other.lower()][: _MOST_COMPARED - len(alike)]
        return [path for path in dict.fromkeys(close + alike) if path != new.path and not looks_secret(path)]


def _kind(name: str) -> str:
    ending = name.rpartition(".")[2].lower()
    return _SAME_KIND.get(ending, ending)


def _shape(path: str) -> _Shape:
    *folders, name = path.split("/")
    words = [word.lower() for word in _WORD.findall(name.rpartition(".")[0] or name)]
    return _Shape(path, folders, [word for word in words if word not in _TEST_WORDS], is_test(path))


def _shared(one: list[str], other: list[str]) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _is_parallel(one: list[str], other: list[str]) -> bool:
    return len(one) == len(other) and sum(a != b for a, b in zip(one, other, strict=True)) == 1
