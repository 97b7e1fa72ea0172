"""Patterns as in .gitignore, matched a folder at a time, so that no pattern can make the match backtrack."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache

LONGEST_PATTERN = 300

_PIECE = re.compile(r"\\.|\[[!^]?\]?[^\[\]]*\]|.", re.DOTALL)
_SPECIAL = re.compile(r"[*?\[\\]")
_ANY_FOLDERS = "**"


@dataclass(frozen=True, slots=True)
class Pattern:
    names: tuple[str, ...]
    negated: bool
    folders_only: bool
    # Text that every matching path holds, which rules most paths out at once.
    needed: str

    def covers(self, path: str) -> tuple[bool, bool]:
        """Whether it matches the path itself, and whether a folder above it. A folder's path may end in a slash."""
        if self.needed not in path:
            return False, False
        places, depth = _places(path)
        # Bit n is set if the pattern so far matches the path's first n names.
        reached, whole = 1, 1 << depth
        for name in self.names:
            if name == _ANY_FOLDERS:
                reached = 2 * whole - (reached & -reached)
            elif _SPECIAL.search(name):
                glob = _for_fnmatch(name)
                reached = sum(at for own, at in places.items() if at & reached and fnmatchcase(own, glob)) & reached
                reached <<= 1
            else:
                reached = (reached & places.get(name, 0)) << 1
            if not reached:
                break
        return reached >= whole and (path.endswith("/") or not self.folders_only), bool(reached & (whole - 2))


def pattern_of(line: str) -> Pattern | None:
    """None for a comment or a blank line. Raises ValueError."""
    line = line if line.endswith("\\ ") else line.rstrip()
    body = line.removeprefix("!")
    if line.startswith("#") or not body.strip("/"):
        return None
    if len(line) > LONGEST_PATTERN:
        raise ValueError(f"a pattern may be at most {LONGEST_PATTERN} characters long")
    if (len(body) - len(body.rstrip("\\"))) % 2:
        raise ValueError("a pattern cannot end in a backslash")
    names = [name for name in body.split("/") if name]
    needed = max(_SPECIAL.split(body.partition("[")[0].replace("/", "*")), key=len)
    if "/" not in body.rstrip("/"):
        names.insert(0, _ANY_FOLDERS)
    if names[-1] == _ANY_FOLDERS:
        names.append("*")
    return Pattern(tuple(names), line.startswith("!"), body.endswith("/"), needed)


def selects(patterns: Iterable[Pattern], path: str) -> bool | None:
    """The last match decides; None if there is none. To negate a folder does not undo a match of the file itself."""
    selected, by_name = None, False
    for pattern in patterns:
        itself, above = pattern.covers(path)
        if itself or (above and not (pattern.negated and by_name)):
            selected, by_name = not pattern.negated, itself
    return selected


@lru_cache(maxsize=16)
def _places(path: str) -> tuple[dict[str, int], int]:
    """For each name in the path, a bit for each depth at which it stands; and the path's depth."""
    names = path.strip("/").split("/")
    places: dict[str, int] = {}
    for depth, name in enumerate(names):
        places[name] = places.get(name, 0) | 1 << depth
    return places, len(names)


@lru_cache(maxsize=4096)
def _for_fnmatch(name: str) -> str:
    """fnmatch commits to the first place where each part fits, but knows neither escapes nor `[^a]`."""

    def translated(piece: str) -> str:
        if piece[0] == "\\" or piece == "[":
            return f"[{piece[-1]}]" if piece[-1] in "*?[" else piece[-1]
        return f"[!{piece[2:]}" if piece.startswith("[^") else piece

    return "".join(map(translated, _PIECE.findall(name)))
