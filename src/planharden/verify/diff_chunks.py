"""Divides a diff among model calls: whole if it fits one, else step by step."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from planharden import limits
from planharden.findings.finding import Finding
from planharden.panel.prompts import render_prompt
from planharden.plan.subject import Subject
from planharden.ports.model import Request
from planharden.text.file_text import sendable
from planharden.verify.assessment import Assessment
from planharden.verify.checklist import Item
from planharden.verify.diff import Diff, FileDiff

_PIECE_CHARACTERS = 20_000
_ITEMS_PER_CALL = 40
_LISTED_FILES = 300
_WORD = re.compile(r"[A-Z]?[a-z]{4,}")


@dataclass(frozen=True, eq=False)
class Piece:
    """A file's diff, or part of a long one. It has no line numbers, so that a rebase asks nothing new."""

    path: str
    text: str

    @cached_property
    def words(self) -> frozenset[str]:
        return _words(self.text)


@dataclass
class ChunkReading:
    """One call."""

    items: list[Item] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)

    def take(self, pieces: Sequence[Piece]) -> bool:
        """All of them, if they fit."""
        together = list(dict.fromkeys([*self.pieces, *pieces]))
        fits = sum(len(piece.text) for piece in together) <= limits.DIFF_CHARACTERS
        self.pieces = together if fits else self.pieces
        return fits


def pieces_of(diff: Diff) -> list[Piece]:
    return [piece for file in diff.files for piece in _pieces(file)]


def divide(items: Sequence[Item], pieces: Sequence[Piece]) -> list[ChunkReading]:
    """Each item is asked about once. What fits no call is left out, and the caller must say so."""
    fits = ChunkReading().take(pieces)
    rarity = Counter(word for piece in ([] if fits else pieces) for word in piece.words)
    readings: list[ChunkReading] = []
    for item in items:
        wanted = pieces if fits else _wanted(item, pieces, rarity)
        home = next((r for r in readings if len(r.items) < _ITEMS_PER_CALL and r.take(wanted)), None)
        if home:
            home.items.append(item)
        elif len(readings) < limits.DIFF_CALLS:
            readings.append(ChunkReading([item], list(wanted)))
    taken = {piece for reading in readings for piece in reading.pieces}
    for piece in (piece for piece in pieces if piece not in taken):
        if not any(reading.take([piece]) for reading in readings) and len(readings) < limits.DIFF_CALLS:
            readings.append(ChunkReading([], [piece]))
    return readings


def named_by(item: Item, pieces: Sequence[Piece]) -> list[Piece]:
    named = named_paths(item, (piece.path for piece in pieces))
    return [piece for piece in pieces if piece.path in named]


def named_paths(item: Item, paths: Iterable[str]) -> set[str]:
    names = {file.path for file in item.document.plan.files if item.start_line <= file.line <= item.end_line}
    return {path for path in paths if any(f"/{path}".endswith(f"/{name}") for name in names)}


def reading_request(
    reading: ChunkReading, plan: Subject, others: Sequence[str], dismissed: Sequence[Finding], model: str, language: str
) -> Request:
    """`others` are the changed files that the call does not see, or not all of."""
    return Request(
        model=model,
        system=render_prompt("verify_system", language=language),
        shared=render_prompt("verify_material", plan=plan, dismissed=dismissed),
        instruction=render_prompt(
            "verify_instruction",
            reading=reading,
            others=[sendable(path) for path in others[:_LISTED_FILES]],
            unlisted=max(0, len(others) - _LISTED_FILES),
        ),
        schema=Assessment.model_json_schema(),
    )


def _wanted(item: Item, pieces: Sequence[Piece], rarity: Counter[str]) -> list[Piece]:
    """The files that it names, then up to a third of a call of those that share its rarer words."""
    words, reading = _words(f"{item.text} {item.title} {item.asks}"), ChunkReading()
    scores = {piece: sum(1 / rarity[word] for word in sorted(words & piece.words)) for piece in pieces}
    for piece in sorted(named_by(item, pieces), key=lambda piece: -scores[piece]):
        reading.take([piece])
    room = limits.DIFF_CHARACTERS // 3
    for piece in sorted(pieces, key=lambda piece: -scores[piece]):
        if scores[piece] and len(piece.text) <= room and piece not in reading.pieces and reading.take([piece]):
            room -= len(piece.text)
    return reading.pieces


def _pieces(file: FileDiff) -> list[Piece]:
    parts: list[list[str]] = [[]]
    size = 0
    for line in file.lines:
        if size + len(line.text) > _PIECE_CHARACTERS and parts[-1]:
            parts.append([])
            size = 0
        parts[-1].append(line.sign + line.text)
        size += len(line.text) + 2
    status = f"renamed from {file.previous_path}" if file.previous_path else file.status
    heading = sendable(f"File: {file.path} ({status})")
    texts = (
        "\n".join([f"{heading}, part {n}" if len(parts) > 1 else heading, *part]) for n, part in enumerate(parts, 1)
    )
    return [Piece(file.path, text.encode(errors="replace").decode()) for text in texts]


def _words(text: str) -> frozenset[str]:
    return frozenset(word.lower().removesuffix("s") for word in _WORD.findall(text))
