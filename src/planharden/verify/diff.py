"""A change's files as masked lines, and the places in them that a quote stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from planharden.findings.finding import Evidence
from planharden.plan.quotes import QuoteIndex, fold
from planharden.render.patch import HUNK_HEADER
from planharden.text.masking import MASK, masked
from planharden.text.strings import shorten, split_lines

# A hunk can start in the middle of a private key, below the line by which masking would know it.
_KEY_MATERIAL = re.compile(r"^\s*[A-Za-z0-9+/]{60,}=*\s*$", re.MULTILINE)
_SHORTEST_QUOTE = 6


@dataclass(frozen=True)
class DiffLine:
    # + or -, a space for context, or @ between hunks.
    sign: str
    # In the old file for a removed line, else in the new one.
    number: int
    text: str


@dataclass(frozen=True)
class FileDiff:
    path: str
    status: str
    previous_path: str
    lines: tuple[DiffLine, ...]

    def find(self, quote: str, base: str) -> Evidence | None:
        """Only where it holds a changed line. With no quote, a file shows only that it was removed or renamed."""
        if not quote.strip():
            return Evidence(self.path, "") if self.status in ("removed", "renamed") or not self.lines else None
        for text in (quote, re.sub(r"^[+-]", "", quote, flags=re.MULTILINE)):
            for sign, lines, index in self._sides if len(fold(text).replace(".", "")) >= _SHORTEST_QUOTE else ():
                for first, last in index.find(text):
                    if changed := next((line for line in lines[first - 1 : last] if line.sign == sign), None):
                        return Evidence(self.path, shorten(text, 240), changed.number, base if sign == "-" else "")
        return None

    @cached_property
    def _sides(self) -> list[tuple[str, list[DiffLine], QuoteIndex]]:
        sides = {sign: [line for line in self.lines if line.sign in (sign, " ", "@")] for sign in "+-"}
        return [(sign, lines, QuoteIndex(line.text for line in lines)) for sign, lines in sides.items()]


@dataclass(frozen=True)
class Diff:
    files: Sequence[FileDiff]
    base: str

    def find(self, path: str, quote: str) -> Evidence | None:
        path = re.sub(r":\d+(?:-\d+)?$", "", path.strip().strip("`").removeprefix("./"))
        return next((file.find(quote, self.base) for file in self.files if file.path == path), None)

    def again(self, places: Sequence[Evidence]) -> tuple[Evidence, ...]:
        """Those that it still holds, where they are now."""
        return tuple(filter(None, (self.find(place.path, place.quote.removesuffix("…")) for place in places)))


def diff_lines(patch: str) -> tuple[DiffLine, ...]:
    raw = [line.removesuffix("\r") for line in split_lines(patch) if not line.startswith("\\")] if patch else []
    # Without their signs, or a secret of several lines would not be recognised.
    texts = masked("\n".join("" if line.startswith("@@") else line[1:] for line in raw)).split("\n")
    lines, old, new = [], 0, 0
    for line, text in zip(raw, texts, strict=False):
        if hunk := HUNK_HEADER.match(line):
            old, new = int(hunk["old"]), int(hunk["new"])
            lines.append(DiffLine("@", new, "@"))
            continue
        sign = line[:1] or " "
        lines.append(DiffLine(sign, old if sign == "-" else new, _KEY_MATERIAL.sub(MASK, text)))
        old, new = old + (sign != "+"), new + (sign != "-")
    return tuple(lines)
