"""Finds a retyped quote in a text, whatever happened to its case, spacing and emphasis."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]{1,500}\)")
_IGNORED = re.compile(r"[\s*_`~\\\[\]\u200b-\u200f\ufe0f\ufeff]+")
_QUOTED_LINE = re.compile(r"^[ >]+", re.MULTILINE)
_PLAIN = str.maketrans("‘’“”–—−", "''\"\"---")
_LONGEST_GAP = 600
_MOST_PLACES = 200

Lines = tuple[int, int]


def fold(text: str) -> str:
    """What two spellings of the same passage have in common."""
    text = _LINK_TARGET.sub("", _QUOTED_LINE.sub("", text))
    return _IGNORED.sub("", unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN))


class QuoteIndex:
    def __init__(self, lines: Iterable[str]) -> None:
        folded = [fold(line) for line in lines]
        self._text = "".join(folded)
        self._ends = list(accumulate(map(len, folded)))

    def find(self, quote: str) -> list[Lines]:
        """The line range of each place where the quote stands. An ellipsis stands for a short omission."""
        whole = fold(quote)
        pieces = [piece for piece in whole.strip("\"'").rstrip(".").split("...") if piece]
        return self._places([whole] if whole else []) or self._places(pieces)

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
            position = self._text.find(piece, position, position + _LONGEST_GAP + len(piece))
            if position < 0:
                return 0
            position += len(piece)
        return position
