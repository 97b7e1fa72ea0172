"""Finds a retyped quote in a text, whatever happened to its case, spacing and emphasis."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice

from planharden.plan.words import LONGEST_GAP, QUOTATION_MARKS, Reading, Stretch, WordIndex, without_link_targets

_IGNORED = re.compile(r"[\s*_`~\\\[\]\u200b-\u200f\ufe0f\ufeff]+")
_QUOTED_LINE = re.compile(r"^(?: *>(?!>*=))+", re.MULTILINE)
_FENCE = re.compile(r"\s*(?:```+[^`]*|~~~.*)$")
_PLAIN = str.maketrans("‘’“”–—−", "''\"\"---")
_DOTS = r"(?:\.(?: ?\.){2,}+|[…⋯‥᠁]++|・{3,}+)"
_ELLIPSIS = re.compile(rf"[\[(（【<{{] ?{_DOTS} ?[\])）】>}}]|{_DOTS}")
_LONGEST_GAP_SHOWN = 120
_MOST_READ_AGAIN = 50_000
_MOST_PLACES = 200

Lines = tuple[int, int]


@dataclass(frozen=True)
class Passage:
    start_line: int
    end_line: int
    # The text's own words, on one line.
    text: str
    # Whether the quote differs from them in commas, articles or quotation marks.
    loose: bool


def fold(text: str) -> str:
    """What two spellings of the same passage have in common."""
    return _squeezed(_QUOTED_LINE.sub("", text))


def _squeezed(text: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKC", without_link_targets(text)).casefold().translate(_PLAIN))


def _without_quote_marks(lines: Iterable[str]) -> Iterator[str]:
    """In fenced code, a `>` that starts a line is part of the text."""
    fenced = False
    for line in lines:
        fenced ^= bool(_FENCE.match(line))
        yield line if fenced else _QUOTED_LINE.sub("", line)


class QuoteIndex:
    def __init__(self, lines: Iterable[str], is_code: bool = False) -> None:
        self._lines = list(lines if is_code else _without_quote_marks(lines))
        folded = [_squeezed(line) for line in self._lines]
        self._text = "".join(folded)
        self._ends = list(accumulate(map(len, folded)))

    def passages(self, quote: str) -> list[Passage]:
        """Where a model's quote stands, in whole words. It is read no more loosely than is needed to find it."""
        readings = dict.fromkeys([*_readings(quote), *_readings(_QUOTED_LINE.sub("", quote))])
        for search in (self._strictly, self._loosely):
            for reading in readings:
                if found := list(islice(search(reading), _MOST_PLACES)):
                    return found
        return []

    def find(self, quote: str) -> list[Lines]:
        """The lines of each place where a text stands, even if cut in mid-word. An ellipsis is a short omission."""
        for whole in dict.fromkeys([_squeezed(quote), fold(quote)]):
            pieces = [piece for piece in whole.strip("\"'").rstrip(".").split("...") if piece]
            if places := self._places([whole] if whole else []) or self._places(pieces):
                return places
        return []

    def starts_a_line(self, text: str) -> bool:
        start = _squeezed(text)
        return any(self._text.startswith(start, at) for at in (0, *self._ends))

    def _strictly(self, reading: Reading) -> Iterator[Passage]:
        """Splits only the likely lines into words, and the line before, which may end in a negation."""
        ranges: list[Lines] = []
        for first, last in self._places([folded for piece in reading.pieces if (folded := _squeezed(piece))]):
            ranges.append((ranges.pop()[0] if ranges and first - 1 <= ranges[-1][1] else max(1, first - 1), last))
        if sum(len(line) for first, last in ranges for line in self._lines[first - 1 : last]) > _MOST_READ_AGAIN:
            yield from self._strict.passages(reading)
            return
        for first, last in ranges:
            yield from _Excerpt(self._lines[first - 1 : last], first, loose=False).passages(reading)

    def _loosely(self, reading: Reading) -> Iterator[Passage]:
        return self._loose.passages(reading)

    @cached_property
    def _strict(self) -> "_Excerpt":
        return _Excerpt(self._lines, 1, loose=False)

    @cached_property
    def _loose(self) -> "_Excerpt":
        return _Excerpt(self._lines, 1, loose=True)

    def _places(self, pieces: list[str]) -> list[Lines]:
        places: list[Lines] = []
        start = self._text.find(pieces[0]) if pieces else -1
        while start >= 0 and len(places) < _MOST_PLACES:
            end = self._end_of(pieces, start)
            if end:
                places.append((bisect_right(self._ends, start) + 1, bisect_right(self._ends, end - 1) + 1))
            start = self._text.find(pieces[0], start + len(pieces[0]))
        return places

    def _end_of(self, pieces: list[str], position: int) -> int:
        for piece in pieces:
            position = self._text.find(piece, position, position + LONGEST_GAP + len(piece))
            if position < 0:
                return 0
            position += len(piece)
        return position


class _Excerpt:
    def __init__(self, lines: list[str], first_line: int, loose: bool) -> None:
        self._words = WordIndex("\n".join(lines), loose)
        self._ends = list(accumulate(len(line) + 1 for line in lines))
        self._first_line = first_line

    def passages(self, reading: Reading) -> Iterator[Passage]:
        for spans in self._words.find(reading):
            first, last = (bisect_right(self._ends, at) + self._first_line for at in (spans[0][0], spans[-1][1] - 1))
            yield Passage(first, last, self._shown(spans), self._words.loose)

    def _shown(self, spans: list[Stretch]) -> str:
        kept: list[Stretch] = []
        for start, end in spans:
            kept.append((kept.pop()[0] if kept and start - kept[-1][1] <= _LONGEST_GAP_SHOWN else start, end))
        return " … ".join(" ".join(self._words.text[start:end].split()) for start, end in kept)


def _readings(quote: str) -> list[Reading]:
    """As given, between ellipses, bare, and cut in mid-word."""
    pieces = tuple(_ELLIPSIS.split(quote))
    ending = pieces[-1].rstrip().rstrip(QUOTATION_MARKS)
    bare, stopped = (*pieces[:-1], ending.rstrip(".。;")), ending.endswith((".", "。"))
    return [Reading((quote,)), Reading(pieces), Reading(bare, stopped), Reading(bare, stopped, cut=len(pieces) > 1)]
