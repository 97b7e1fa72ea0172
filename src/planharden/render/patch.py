"""What cannot be suggested, as a patch that `git apply` lands rightly whichever suggestions have been taken."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from planharden.findings.edits.combine import Change
from planharden.findings.edits.locate import growth, trimmed
from planharden.findings.edits.write_file import new_lines, saved_lines, unended, with_ends
from planharden.findings.finding import Edit
from planharden.plan.subject import Document
from planharden.text.masking import MASK

HUNK_HEADER = re.compile(r"@@ -(?P<old>\d+)(?:,\d+)? \+(?P<new>\d+)(?:,\d+)? @@")
_CONTEXT = 3
_BOM = "\ufeff"
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f]')


@dataclass(frozen=True)
class Patch:
    text: str
    # None where git cannot patch the file.
    data: bytes | None
    flags: str


def suggested_and_patched(
    document: Document, changes: Sequence[Change], suggestible: Collection[Change]
) -> tuple[list[Change], list[Change]]:
    """The document's changes as (suggested, patched)."""
    changes = [change for change in changes if change.path == document.path]
    file = _File.of(document, None)

    def layout(suggested: Sequence[Change]) -> _Layout:
        return _Layout(file, [change for change in changes if change not in suggested], suggested)

    wanted = [change for change in changes if change in suggestible and not file.loses_an_edge(change.edit)]
    suggested = list(wanted)
    while obstacle := layout(suggested).obstacle(unidiff_zero=False):
        suggested.remove(obstacle)
    # A later move may have made an earlier one needless.
    unidiff_zero = layout(suggested).needs_unidiff_zero
    for change in wanted:
        if change not in suggested:
            trial = layout([*suggested, change])
            if not trial.obstacle(unidiff_zero) and (unidiff_zero or not trial.needs_unidiff_zero):
                suggested.append(change)
    return [c for c in changes if c in suggested], [c for c in changes if c not in suggested]


def patch_of(document: Document, data: bytes | None, patched: Sequence[Change], suggested: Sequence[Change]) -> Patch:
    """`data` is the file as saved, or None for an issue's text. The changes are as `divide` gave them."""
    file = _File.of(document, data)
    layout = _Layout(file, *([c for c in changes if c.path == document.path] for changes in (patched, suggested)))
    if not layout.hunks:
        return Patch("", b"", "")
    old, new = _quoted(f"a/{document.path}"), _quoted(f"b/{document.path}")
    header, body = f"diff --git {old} {new}\n--- {old}\n+++ {new}\n", _body(file.lines, layout.hunks)
    exact = _encoded(header, body, document, data is not None)
    return Patch(header + body, exact, "--unidiff-zero" if layout.needs_unidiff_zero else "")


@dataclass(frozen=True)
class _Piece:
    """A slice of a file's lines, and what replaces it."""

    start: int
    stop: int
    after: list[str]


@dataclass(frozen=True)
class _Hunk:
    start: int
    stop: int
    pieces: list[_Piece]

    @property
    def ends_in_context(self) -> bool:
        return self.stop > self.pieces[-1].stop


@dataclass(frozen=True)
class _File:
    """Lines as git sees them: with their ends, and the first with the byte order mark."""

    bare: list[str]
    newline: str
    mark: str
    masked: frozenset[int]

    @classmethod
    def of(cls, document: Document, data: bytes | None) -> "_File":
        saved_as = document.saved_as
        mark = _BOM if saved_as.mark and saved_as.encoding == "utf-8" else ""
        masked = frozenset(index for index, line in enumerate(document.lines) if MASK in line)
        if data is None or saved_as.newline == "\r":
            return cls(with_ends(document.text, "\n"), "\n", mark, masked)
        return cls(saved_lines(data)[0], saved_as.newline, mark, masked)

    @property
    def lines(self) -> list[str]:
        return [self.mark + self.bare[0], *self.bare[1:]]

    @property
    def is_unended(self) -> bool:
        return not self.bare[-1].endswith("\n")

    def loses_an_edge(self, edit: Edit) -> bool:
        """The mark or the missing final newline would pass to a line that the suggestion does not cover."""
        at_end = self.is_unended and edit.end_line == len(self.bare) and not any(edit.after[-1:])
        return at_end or (bool(self.mark) and edit.start_line == 1 and not edit.after)

    def pieces(self, edits: Iterable[Edit]) -> list[_Piece]:
        pieces = _joined(_Piece(e.start_line - 1, e.end_line, new_lines(self.bare, e, self.newline)) for e in edits)
        heirs = [_Piece(index, index + 1, self.bare[index : index + 1]) for index in self._heirs(pieces)]
        return [self._with_edges(piece) for piece in _joined(pieces + heirs)]

    def _heirs(self, pieces: Sequence[_Piece]) -> set[int]:
        """The lines that become the first or the last. A masked one cannot be shown, so it keeps its line end."""
        gone = [piece for piece in pieces if not piece.after]
        heirs = {piece.stop for piece in gone if self.mark and piece.start == 0}
        heirs |= {piece.start - 1 for piece in gone if self.is_unended and piece.stop == len(self.bare)}
        return {index for index in heirs - self.masked if 0 <= index < len(self.bare)}

    def _with_edges(self, piece: _Piece) -> _Piece:
        after = list(piece.after)
        if after and self.is_unended and piece.stop == len(self.bare):
            after[-1] = unended(after[-1], self.newline)
        if self.mark and piece.start == 0:
            after[:1] = [self.mark + "".join(after[:1])]
        return _Piece(piece.start, piece.stop, after)


class _Layout:
    """The hunks of a patch, given the suggestions that may be taken before it."""

    def __init__(self, file: _File, patched: Sequence[Change], suggested: Sequence[Change]) -> None:
        self._lines = file.lines
        self._words = [line.rstrip() for line in file.bare]
        self._suggested = sorted(suggested, key=lambda change: change.edit.start_line)
        self._edits = [change.edit for change in (*patched, *suggested)]
        self._owner = {i: c for c in suggested for i in range(c.edit.start_line - 1, c.edit.end_line)}
        self._opening = {change.edit.start_line - 1: change.edit for change in suggested}
        self._barred = file.masked | self._owner.keys()
        self._pieces = file.pieces(change.edit for change in patched)
        self.hunks = [
            hunk for room, pieces in groupby(self._pieces, self._room) for hunk in self._hunks(*room, list(pieces))
        ]

    @property
    def needs_unidiff_zero(self) -> bool:
        """Without it git takes a hunk that does not end in context to be at the end of the file."""
        return any(not hunk.ends_in_context and hunk.stop < len(self._lines) for hunk in self.hunks)

    def obstacle(self, unidiff_zero: bool) -> Change | None:
        """A suggestion that has to join the patch."""
        claimed = [index for piece in self._pieces for index in range(piece.start, piece.stop)]
        if not unidiff_zero:
            claimed += [hunk.stop for hunk in self.hunks if not hunk.ends_in_context]
        if owner := next((self._owner[index] for index in claimed if index in self._owner), None):
            return owner
        anchored = not self.needs_unidiff_zero
        for hunk in self.hunks:
            if (hunk.ends_in_context or not anchored) and self._may_stray(hunk):
                return self._shifting(hunk)[-1]
        return None

    def _room(self, piece: _Piece) -> tuple[int, int]:
        """The lines around a piece that may serve as context."""
        start = max((index + 1 for index in self._barred if index < piece.start), default=0)
        return start, min((index for index in self._barred if index >= piece.stop), default=len(self._lines))

    def _hunks(self, start: int, stop: int, pieces: Sequence[_Piece]) -> list[_Hunk]:
        """With the usual context, or with as much more as it takes to tell the place from its like."""
        narrowed = [narrow for piece in pieces if (narrow := _narrowed(self._lines, piece))]
        context = _CONTEXT
        while True:
            hunks = _grouped(narrowed, context, start, stop)
            if context >= stop - start or not any(map(self._may_stray, hunks)):
                return hunks
            context *= 2

    def _shifting(self, hunk: _Hunk) -> list[Change]:
        return [change for change in self._suggested if change.edit.end_line <= hunk.start and growth(change.edit)]

    def _may_stray(self, hunk: _Hunk) -> bool:
        """Git takes the match nearest to where the hunk was, so a shift of n lines puts 2n lines in question."""
        shifts = [growth(change.edit) for change in self._shifting(hunk)]
        above, below = 2 * sum(n for n in shifts if n > 0), -2 * sum(n for n in shifts if n < 0)
        wanted = self._words[hunk.start : hunk.stop]
        return bool(shifts) and any(
            (reach := above if line < hunk.start else below) > 0
            and self._least_distance(line, hunk.start) <= reach
            and self._can_read(wanted, (line, offset))
            for line, offset in self._spots_of(wanted[0])
            if line != hunk.start
        )

    def _least_distance(self, one: int, other: int) -> int:
        low, high = sorted((one, other))
        between = (edit for edit in self._edits if low < edit.end_line and edit.start_line <= high)
        # A match may begin at the last of a suggestion's new lines.
        inside = len(self._opening[low].before) - 1 if low in self._opening else 0
        return high - low - inside + sum(min(growth(edit), 0) for edit in between)

    def _spots_of(self, words: str) -> list[tuple[int, int]]:
        """A spot is (line, -1) for a line of the file, or (line, n) for the nth new line of the suggestion there."""
        spots = [(line, -1) for line, text in enumerate(self._words) if text == words]
        for line, edit in self._opening.items():
            spots += [(line, n) for n, text in enumerate(edit.after) if text.rstrip() == words]
        return spots

    def _can_read(self, wanted: Sequence[str], first: tuple[int, int]) -> bool:
        """Whether the lines follow one another from a spot, for some choice of suggestions."""
        spots = {first}
        for words in wanted[1:]:
            spots = {spot for previous in spots for spot in self._next(*previous) if self._text(*spot) == words}
            if not spots:
                return False
        return True

    def _text(self, line: int, offset: int) -> str:
        return self._words[line] if offset < 0 else self._opening[line].after[offset].rstrip()

    def _next(self, line: int, offset: int) -> list[tuple[int, int]]:
        if offset >= 0 and offset + 1 < len(self._opening[line].after):
            return [(line, offset + 1)]
        line = line + 1 if offset < 0 else self._opening[line].end_line
        spots: list[tuple[int, int]] = []
        while line < len(self._words):
            spots.append((line, -1))
            edit = self._opening.get(line)
            if edit is None or edit.after:
                return [*spots, (line, 0)] if edit else spots
            line = edit.end_line
        return spots


def _joined(pieces: Iterable[_Piece]) -> list[_Piece]:
    joined: list[_Piece] = []
    for piece in sorted(pieces, key=lambda piece: piece.start):
        if joined and joined[-1].stop == piece.start:
            last = joined.pop()
            piece = _Piece(last.start, piece.stop, last.after + piece.after)
        joined.append(piece)
    return joined


def _narrowed(lines: Sequence[str], piece: _Piece) -> _Piece | None:
    """The end is trimmed first, since context below a change is what git insists on."""
    edit = trimmed(Edit(piece.start + 1, tuple(lines[piece.start : piece.stop]), tuple(piece.after)), keep=0)
    return _Piece(edit.start_line - 1, edit.end_line, list(edit.after)) if edit.before or edit.after else None


def _grouped(pieces: Sequence[_Piece], context: int, start: int, stop: int) -> list[_Hunk]:
    """Git does not let two hunks share a line of context."""
    groups: list[list[_Piece]] = []
    for piece in pieces:
        if groups and piece.start - groups[-1][-1].stop <= 2 * context:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [_Hunk(max(start, group[0].start - context), min(stop, group[-1].stop + context), group) for group in groups]


def _body(lines: Sequence[str], hunks: Sequence[_Hunk]) -> str:
    parts: list[str] = []
    shift = 0
    for hunk in hunks:
        length = hunk.stop - hunk.start
        grown = sum(len(piece.after) - (piece.stop - piece.start) for piece in hunk.pieces)
        # Git starts its search at the second number, so that is not lowered by one for a hunk that leaves no lines.
        parts.append(f"@@ -{hunk.start + 1},{length} +{hunk.start + 1 + shift},{length + grown} @@\n")
        done = hunk.start
        for piece in hunk.pieces:
            parts += _signed(" ", lines[done : piece.start])
            parts += _signed("-", lines[piece.start : piece.stop]) + _signed("+", piece.after)
            done = piece.stop
        parts += _signed(" ", lines[done : hunk.stop])
        shift += grown
    return "".join(parts)


def _signed(sign: str, lines: Iterable[str]) -> list[str]:
    return [sign + line + ("" if line.endswith("\n") else "\n\\ No newline at end of file\n") for line in lines]


def _quoted(path: str) -> str:
    escaped = _NEEDS_ESCAPE.sub(lambda m: "\\" + (m[0] if m[0] in '"\\' else f"{ord(m[0]):03o}"), path)
    return f'"{escaped}"' if escaped != path or " " in path else path


def _encoded(header: str, body: str, document: Document, is_file: bool) -> bytes | None:
    """Git's paths are UTF-8 whatever the file's encoding."""
    encoding = document.saved_as.encoding if is_file else "utf-8"
    if encoding.startswith(("utf-16", "utf-32")) or (is_file and document.saved_as.newline == "\r"):
        return None
    try:
        return header.encode(errors="surrogateescape") + body.encode(encoding)
    except UnicodeEncodeError:
        return None
