"""Whether a text names a framework or speaks of a concept."""

import re
from functools import cache, cached_property, lru_cache

import snowballstemmer  # type: ignore[import-untyped]

from planharden.roster.table import default_table

_WORD = re.compile(r"[0-9a-zß-ɏ]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Scripts after the Latin ones have no English stem, and some have no spaces between words.
_OTHER_SCRIPT = re.compile(r"[^\x00-\u024f]")
_LONGEST_WORD = 40


class Wording:
    def __init__(self, text: str) -> None:
        self._text = text
        self._lower = text.lower()

    def names(self, name: str) -> bool:
        return bool(name) and name.lower() in self._lower and bool(_name_pattern(name).search(self._text))

    def speaks_of(self, concept: str) -> bool:
        if _OTHER_SCRIPT.search(concept):
            return concept.lower() in self._lower
        wanted = " ".join(word_stems(concept))
        return bool(wanted) and f" {wanted} " in self._stems

    @cached_property
    def _stems(self) -> str:
        # Read twice, so that `authMiddleware` gives auth and `GraphQL` stays one word.
        text = _unrelated().sub(" ", f"{self._text} {_HUMP.sub(' ', self._text)}")
        return f" {' '.join(word_stems(text))} "


@lru_cache(maxsize=1024)
def _name_pattern(name: str) -> re.Pattern[str]:
    table = default_table()
    if name.lower() in table.everyday:
        particles = "|".join(sorted(table.particles))
        return re.compile(rf"\b{name.capitalize()}\b(?! (?:{particles})\b)", re.ASCII)
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE | re.ASCII)


def word_stems(text: str) -> list[str]:
    return [_stem(word) for word in _WORD.findall(text.lower()) if len(word) <= _LONGEST_WORD]


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    # A stemmer holds the word that it is working on, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


@cache
def _unrelated() -> re.Pattern[str]:
    phrases = "|".join(phrase.replace(" ", "[ _-]") for phrase in default_table().unrelated)
    return re.compile(rf"(?<![a-z])(?:{phrases})s?(?![a-z])", re.IGNORECASE)
