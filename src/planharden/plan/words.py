"""A text as a row of words and signs that know their place, so that a match never splits a word or a number."""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

QUOTATION_MARKS = "\"'‘’‚‛“”„‟«»‹›「」『』《》〈〉〝〞〟＂＇｢｣′″´"
LONGEST_GAP = 600
_MOST_TRIES = 2000

# Scripts in which a quote may begin at any character: Thai to Khmer, kana, Han and Hangul.
_UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    r"\uff66-\uff9f\U00020000-\U0003ffff"
)
_LETTERS = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])++"
_JOINT = r"(?:\\?_)++|[-‑]|(?<=\d)[.,:–．](?=\d)|(?<=[nN])['’](?=[tT]\b)"
_TOKEN = re.compile(
    rf"(?:(?<![\w)\]!.−-])(?:[-−.](?=\d)|!))?{_LETTERS}(?:(?:{_JOINT}){_LETTERS})*+"
    rf"|[〇零一二三四五六七八九十百千万亿]++|[不非未无無没沒]?[{_UNSPACED}][\u3099\u309aﾞﾟ]?"
    r"|[^\s*_`~\\\[\]\u200b-\u200f\ufe0f\ufeff]"
)
_PLAIN = str.maketrans("‘’“”–—−‐", "''\"\"----", "\\")
_SLIPS = frozenset(",，、､" + QUOTATION_MARKS)
# An article leads a word. The "a" of `f(a, b)` and `a or b`, and the "A" of "plan A works", are names.
_LEADS_A_WORD = re.compile(
    rf"\s+[*_`~\[(/.$#@<{QUOTATION_MARKS}-]*+"
    r"(?!(?:and|or|is|was|has|in|as|if|else|for|to|of|on|with|not)\s(?!(?:loop|statement|block|clause)\b))\w"
)
_IN_A_SENTENCE = re.compile(r"[\w,][ *_`]*\Z")
_NEGATION = re.compile(r"not?|never|cannot|without|\w+n't|[不非未无無没沒].?")
_AUXILIARY = r"\b(?:is|are|was|were|do|does|did|has|have|can|could|may|must|shall|should|will|would)[\s*_]+"
_DENIED_VERB = re.compile(rf"{_AUXILIARY}(?:not?|never)(?![^\W_]|-)", re.IGNORECASE)
_NEGATION_BEFORE = re.compile(
    rf"(?:{_AUXILIARY})?[*_]*(?<![^\W_])(?:not|never|cannot|without|\w+n['’]t|no(?=[*_]* ))"
    r"(?: (?:ever|to|be))?[*_]*(?: +|\n *)\Z",
    re.IGNORECASE,
)
_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]{1,500}\)")
_SUBSCRIPT = re.compile(r"[A-Za-z0-9\])]_*\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*+\]\Z")
# Underscores that lead a name: they follow a dot, or nothing closes them as emphasis.
_OF_A_NAME = re.compile(r"(?<=[\w)\]]\._)|(?<=[\w)\]]\.__)|(?!(?s:.){0,300}?[^\s_]_+(?!\w))")
_CLOSES_EMPHASIS = re.compile(r"(?:[^\W_]|[。，])_+\Z")
_OPENING = re.compile(r"[*_`~\[]*\Z")
_CLOSING = re.compile(r"(?:\]\([^()\s]{1,500}\)|[*_`~\]])*")

Stretch = tuple[int, int]


@dataclass(frozen=True)
class Reading:
    """One way to take a quote."""

    # What stands between its ellipses.
    pieces: tuple[str, ...]
    # Whether a full stop was taken off.
    ends_sentence: bool = False
    # Whether a word that touches an ellipsis may be a stump. A number never may.
    cut: bool = False


def without_link_targets(text: str) -> str:
    """Every other character keeps its place. `handlers[kind](request)` is no link."""

    def blank(target: re.Match[str]) -> str:
        is_call = _SUBSCRIPT.search(text, max(0, target.start() - 80), target.start())
        return target[0] if is_call else " " * len(target[0])

    return _LINK_TARGET.sub(blank, text)


class WordIndex:
    """Strict ones ignore case, spacing and emphasis. Loose ones keep words apart, and skip the usual slips."""

    def __init__(self, text: str, loose: bool) -> None:
        self.text, self.loose = text, loose
        self._starts, self._ends, self._offsets = array("l"), array("l"), array("l", [0])
        # By the offset of each word that follows an underscore, whether that is surely no emphasis.
        self._underscored: dict[int, bool] = {}
        keys: list[str] = []
        last = ""
        for token in _TOKEN.finditer(without_link_targets(text)):
            word = token[0]
            key = (word if word.isascii() else unicodedata.normalize("NFKC", word)).casefold().translate(_PLAIN)
            if loose and (word in _SLIPS or _is_article(key, token)):
                continue
            if loose:
                key = f" {key} "
            elif last[-1:].isdigit() and key[:1].isdigit():
                keys[-1] += " "
                self._offsets[-1] += 1
            if text.endswith("_", 0, token.start()) and word[0].isalpha():
                is_inner = _CLOSES_EMPHASIS.search(text, max(0, token.start() - 4), token.start())
                self._underscored[self._offsets[-1]] = not is_inner and bool(_OF_A_NAME.match(text, token.start()))
            keys.append(last := key)
            self._starts.append(token.start())
            self._ends.append(token.end())
            self._offsets.append(self._offsets[-1] + len(key))
        self._key = "".join(keys)

    def find(self, reading: Reading) -> Iterator[list[Stretch]]:
        """For each place, the span of each piece. They stand in order, a short way apart."""
        pieces = [piece for at in range(len(reading.pieces)) if (piece := _Piece(reading, at, self.loose))._key]
        for first in self._runs(pieces[0], 0, len(self._key)) if pieces else ():
            runs = [first]
            for piece in pieces[1:]:
                if not (run := self._next_run(piece, runs[-1][1])):
                    break
                runs.append(run)
            if len(runs) == len(pieces) and not (reading.ends_sentence and self._is_denied(runs[-1][1] - 1)):
                yield [self._span(*run) for run in runs]

    def _runs(self, piece: "_Piece", start: int, end: int) -> Iterator[Stretch]:
        """The ranges of whole words that spell a piece."""
        key = piece._key.lstrip() if piece.cut_start else piece._key
        shift, key = len(piece._key) - len(key), key.rstrip() if piece.cut_end else key
        for _ in range(_MOST_TRIES):
            if (start := self._key.find(key, start, end)) < 0:
                return
            first, stop = bisect_right(self._offsets, start) - 1, bisect_left(self._offsets, start + len(key))
            whole = (
                (piece.cut_start or self._offsets[first] == start)
                and (piece.cut_end or not self._key[start + len(key) : self._offsets[stop]].strip())
                and self._same_underscores(piece, start - shift, stop)
            )
            if whole:
                yield first, stop
            start = self._offsets[stop if whole else first + 1]

    def _same_underscores(self, piece: "_Piece", start: int, stop: int) -> bool:
        own = self._offsets[bisect_left(self._offsets, start + piece.cut_start) : stop]
        return all(at - start in piece._underscored for at in own if self._underscored.get(at)) and all(
            start + at in self._underscored for at, sure in piece._underscored.items() if sure
        )

    def _next_run(self, piece: "_Piece", after: int) -> Stretch | None:
        reach = self._offsets[bisect_right(self._starts, self._ends[after - 1] + 2 * LONGEST_GAP)]
        run = next(self._runs(piece, self._offsets[after], reach + len(piece._key)), None)
        if run is None or len("".join(self._key[self._offsets[after] : self._offsets[run[0]]].split())) > LONGEST_GAP:
            return None
        # "is … safe" is no quote of "is not safe", nor of "is not in any way safe".
        negated = self._negates(after, run[0]) if run[0] - after <= 3 else self._is_denied(after - 1)
        return None if negated else run

    def _is_denied(self, word: int) -> bool:
        return bool(_DENIED_VERB.match(self.text, self._starts[word]))

    def _negates(self, first: int, stop: int) -> bool:
        offsets = self._offsets[first : stop + 1]
        return any(_NEGATION.fullmatch(self._key[a:b].strip()) for a, b in pairwise(offsets))

    def _span(self, first: int, stop: int) -> Stretch:
        """With the markup that clings to its ends, the quotation marks skipped there, and a negation before it."""
        start, end = self._starts[first], self._ends[stop - 1]
        opening, closing = _OPENING.search(self.text, max(0, start - 6), start), _CLOSING.match(self.text, end)
        start, end = opening.start() if opening else start, closing.end() if closing else end
        if self.loose:
            start -= start > 0 and self.text[start - 1] in QUOTATION_MARKS
            end += end < len(self.text) and self.text[end] in QUOTATION_MARKS
        negation = _NEGATION_BEFORE.search(self.text, max(0, start - 30), start)
        return negation.start() if negation else start, end


class _Piece(WordIndex):
    def __init__(self, reading: Reading, at: int, loose: bool) -> None:
        super().__init__(text := reading.pieces[at], loose)
        key = self._key.strip()
        self.cut_start = reading.cut and at > 0 and text[:1].isalpha() and key[:1].isalpha()
        self.cut_end = reading.cut and at < len(reading.pieces) - 1 and text[-1:].isalpha() and key[-1:].isalpha()


def _is_article(key: str, token: re.Match[str]) -> bool:
    if key != "a":
        return key in ("an", "the") and not token.string.startswith(("(", ")", ".", "=", "`"), token.end())
    is_label = token[0] == "A" and _IN_A_SENTENCE.search(token.string, max(0, token.start() - 6), token.start())
    return not is_label and bool(_LEADS_A_WORD.match(token.string, token.end()))
