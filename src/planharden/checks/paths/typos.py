"""The file that a mistyped path was probably meant to be."""

from collections.abc import Iterator
from functools import cached_property
from string import ascii_letters

from planharden.checks.paths.files import RepoFiles

_KINDRED_ENDINGS = ({"js", "jsx", "mjs", "cjs", "ts", "tsx"}, {"yml", "yaml"}, {"md", "mdx"}, {"css", "scss"})
# Short names differ by a letter on purpose: a.py and b.py, db.go and io.go.
_SHORTEST_STEM = 4
_LONGEST_NAME = 100
# A search tries thousands of spellings. A plan that misses more files than this has a larger problem.
_MOST_SEARCHES = 200


class NearMatches:
    """Each method takes a plain path, and answers with one in the same abbreviation, or with nothing."""

    def __init__(self, repo_files: RepoFiles) -> None:
        self._files = repo_files
        self._found: dict[str, str] = {}

    def misspelt(self, path: str) -> str:
        """One slip of the keyboard away, in the name or in a folder."""
        if path not in self._found and len(self._found) < _MOST_SEARCHES:
            self._found[path] = next(filter(self._files.files.ending_in, self._respellings(path)), "")
        return self._found.get(path, "")

    def misplaced(self, path: str) -> str:
        """The same name with a kindred ending, or the only file of that name."""
        stem, _, ending = path.rpartition(".")
        kindred = [f"{stem}.{other}" for kin in _KINDRED_ENDINGS if ending in kin for other in sorted(kin)]
        namesakes = self._files.files.ending_in(path.rpartition("/")[2])
        return next(filter(self._files.files.ending_in, kindred), namesakes[0] if len(namesakes) == 1 else "")

    def _respellings(self, path: str) -> Iterator[str]:
        folder, slash, name = path.rpartition("/")
        yield from (folder + slash + other for other in sorted(self._by_letters.get(_letters(name), ())))
        stem, dot, rest = name.partition(".")
        if _SHORTEST_STEM <= len(stem) + bool(folder) <= _LONGEST_NAME:
            names = self._files.files.names
            # A slip in the last ending would make another kind of file: main.c is not main.h.
            stem, dot, rest = name.rpartition(".") if dot and stem else (name, "", "")
            yield from (folder + slash + other + dot + rest for other in _slips(stem) if other + dot + rest in names)
        if _SHORTEST_STEM <= len(folder) <= _LONGEST_NAME and name in self._files.files.names:
            yield from (f"{other}/{name}" for other in _slips(folder))

    @cached_property
    def _by_letters(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self._files.files.names:
            names.setdefault(_letters(name), []).append(name)
        return names


def _letters(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")


def _slips(word: str) -> Iterator[str]:
    """Digits stay as they are: v2 is not a misspelling of v1."""
    for index in range(len(word) + 1):
        start, rest = word[:index], word[index:]
        yield from (start + letter + rest for letter in ascii_letters + "-_.")
        if rest and not rest[0].isdigit():
            yield start + rest[1:]
            yield start + rest[1:2] + rest[0] + rest[2:]
            yield from (start + letter + rest[1:] for letter in ascii_letters + "-_.")
