"""Which lines of a pull request's diff can carry a review comment."""

import re
from dataclasses import dataclass, field

_HEADER = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)(?:,\d+)? @@")


@dataclass
class Hunk:
    first: int
    last: int
    # Lines that have a deleted line just above them.
    below_deletion: set[int] = field(default_factory=set)


class Hunks:
    """One comment outside a hunk, or across two, makes GitHub refuse the whole review."""

    def __init__(self, patch: str) -> None:
        self._hunks: list[Hunk] = []
        for line in patch.split("\n"):
            if header := _HEADER.match(line):
                self._hunks.append(Hunk(int(header[1]), int(header[1]) - 1))
            elif self._hunks and line[:1] in (" ", "+"):
                self._hunks[-1].last += 1
            elif self._hunks and line[:1] == "-":
                self._hunks[-1].below_deletion.add(self._hunks[-1].last + 1)

    def visible_part(self, start: int, end: int) -> tuple[int, int] | None:
        parts = ((max(start, hunk.first), min(end, hunk.last)) for hunk in self._hunks)
        return next((part for part in parts if part[0] <= part[1]), None)

    def can_suggest(self, start: int, end: int) -> bool:
        """GitHub cannot apply a suggestion whose range has a deleted line inside it."""
        return any(
            hunk.first <= start and end <= hunk.last and hunk.below_deletion.isdisjoint(range(start + 1, end + 1))
            for hunk in self._hunks
        )
