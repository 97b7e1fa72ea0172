"""One file's change between two commits, and the arithmetic of its hunks."""

import re
from dataclasses import dataclass
from functools import cached_property

HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")
STATUSES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}


@dataclass(frozen=True)
class Row:
    """A line of a hunk, with its number on each side where it exists."""

    hunk: int
    left: int | None
    right: int | None
    text: str


@dataclass
class Change:
    path: str
    old_path: str
    status: str
    sha: str
    patch: str | None

    @cached_property
    def rows(self):
        rows, hunk, left, right = [], 0, 0, 0
        for text in self.patch.split("\n") if self.patch else ():
            if header := HUNK_HEADER.match(text):
                hunk, left, right = hunk + 1, int(header[1]), int(header[2])
            elif text[0] != "\\":
                in_left, in_right = text[0] != "+", text[0] != "-"
                rows.append(Row(hunk, left if in_left else None, right if in_right else None, text))
                left, right = left + in_left, right + in_right
        return rows

    @property
    def additions(self):
        return sum(row.left is None for row in self.rows)

    @property
    def deletions(self):
        return sum(row.right is None for row in self.rows)

    def index(self, side, line):
        """Where a line of the file is among the rows, or None if no hunk shows it."""
        return next((i for i, row in enumerate(self.rows) if getattr(row, side.lower()) == line), None)

    def span(self, start_side, start, side, end):
        """The rows of a range, or none unless it lies inside one hunk."""
        first, last = self.index(start_side, start), self.index(side, end)
        if first is None or last is None or self.rows[first].hunk != self.rows[last].hunk:
            return []
        return self.rows[first : last + 1]

    def follow(self, line):
        """The new number of an old line, or None if the change touched it."""
        if self.status != "modified":
            return None
        shift = 0
        for row in self.rows:
            if row.left is not None and row.left >= line:
                return row.right if row.left == line else line + shift
            shift += (row.left is None) - (row.right is None)
        return line + shift


def parse_changes(output: bytes) -> list[Change]:
    """Read `git diff-tree -z --raw --patch --full-index`."""
    listing, _, text = output.partition(b"\0\0")
    patches = {}
    for section in text.decode(errors="replace").removesuffix("\n").split("\ndiff --git "):
        header, found, hunks = section.partition("\n@@ ")
        if found:
            patches[re.search(r"\nindex (\w+)\.\.(\w+)", header).groups()] = "@@ " + hunks
    changes, fields = [], iter(listing.decode().split("\0") if listing else ())
    for summary in fields:
        _, _, old, new, code = summary.split(" ")
        old_path = next(fields)
        path = next(fields) if code[0] == "R" else old_path
        sha = old if code == "D" else new
        changes.append(Change(path, old_path, STATUSES[code[0]], sha, patches.get((old, new))))
    return sorted(changes, key=lambda change: change.path)
