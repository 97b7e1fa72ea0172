"""What the checks know of the repository."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from planharden.checks.paths.suffixes import SuffixIndex, suffixes
from planharden.config.wildcards import Pattern, pattern_of, selects
from planharden.plan.subject import Subject
from planharden.ports.repository import Tree

_PREFIX = re.compile(r"^(?:\.{1,3}/|@/|[@/])+")
_MOST_PLACES = 20


@dataclass(frozen=True)
class RepoFiles:
    head: Tree
    base: Tree = field(default_factory=Tree)
    # The text of each .gitignore that was read, by its folder; the root is "".
    ignore_files: Mapping[str, str] = field(default_factory=dict)
    # For cited files: the longer of base and head.
    line_counts: Mapping[str, int] = field(default_factory=dict)
    # The plans that are to be built before this one.
    earlier: Sequence[Subject] = ()

    def resolve(self, path: str, document_path: str) -> list[str]:
        """The paths in head that a path written in this document may mean."""
        return sorted(found for found in self.candidates(path, document_path) if found in self.head.paths)

    def candidates(self, path: str, document_path: str) -> Sequence[str]:
        """In base or head: from the root or the document if it is there, else wherever a path ends so."""
        bare, beside = bare_path(path), from_document(path, document_path)
        for exact in (beside, bare) if path.startswith(("./", "../")) else (bare, beside):
            if exact in self.paths:
                return [exact]
        if found := self.files.ending_in(bare):
            return found
        if self.has_folder(bare.partition("/")[0]) and not path.startswith(("/", "~")):
            return ()
        # It may begin with the checkout's own place: /home/ana/shop/src/cart.py.
        return [suffix for suffix in suffixes(bare) if suffix in self.paths][:1]

    def has_folder(self, suffix: str) -> bool:
        return bool(self.folders.ending_in(suffix))

    def hides(self, path: str, document_path: str) -> bool:
        """Whether the file could be there unseen: ignored, in a submodule, or behind a symbolic link."""
        places = self.places(path, document_path)
        return any(not self._opaque.isdisjoint(parents(place)) or self._is_ignored(place) for place in places)

    def places(self, path: str, document_path: str) -> list[str]:
        """Where a file that is not in the tree would be."""
        bare = bare_path(path)
        top, _, rest = bare.partition("/")
        packages = sorted(self.folders.ending_in(top)[:_MOST_PLACES]) if rest else []
        return [bare, from_document(path, document_path), *(f"{package}/{rest}" for package in packages)]

    @cached_property
    def paths(self) -> frozenset[str]:
        return self.head.paths | self.base.paths

    @cached_property
    def files(self) -> SuffixIndex:
        return SuffixIndex(self.paths)

    @cached_property
    def folders(self) -> SuffixIndex:
        folders: set[str] = set()
        for path in self.paths:
            while (path := path.rpartition("/")[0]) and path not in folders:
                folders.add(path)
        return SuffixIndex(folders | self._opaque)

    @cached_property
    def _opaque(self) -> frozenset[str]:
        return self.head.submodules | self.base.submodules | self.head.symlinks | self.base.symlinks

    @cached_property
    def _ignore_rules(self) -> dict[str, list[Pattern]]:
        return {folder: _rules(text) for folder, text in self.ignore_files.items()}

    def _is_ignored(self, path: str) -> bool:
        for folder in parents(path):
            if (rules := self._ignore_rules.get(folder)) is not None:
                ignored = selects(rules, path[len(folder) :].lstrip("/"))
                if ignored is not None:
                    return ignored
        return False


def bare_path(path: str) -> str:
    """Without what leads up to it: ./, ../, an import alias, a slash."""
    return _PREFIX.sub("", posixpath.normpath(path).rpartition("/.../")[2])


def from_document(path: str, document_path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(document_path), path))


def parents(path: str) -> list[str]:
    """The nearest first, and the root last."""
    segments = path.split("/")
    return ["/".join(segments[:end]) for end in reversed(range(len(segments)))]


def _rules(text: str) -> list[Pattern]:
    patterns = []
    for line in text.splitlines():
        # Git skips a malformed pattern too.
        with suppress(ValueError):
            patterns.append(pattern_of(line))
    return list(filter(None, patterns))
