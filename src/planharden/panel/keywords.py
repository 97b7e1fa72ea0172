"""Finds a critic's keywords in a plan, by word stem."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache, lru_cache
from pathlib import Path

from snowballstemmer.english_stemmer import EnglishStemmer  # type: ignore[import-untyped]

from planharden.panel.critic import Critic
from planharden.plan.subject import Subject

# Latin words apart from the Chinese, Japanese or Korean text that they often touch; that goes a character at a time.
_WORD = re.compile(r"[^\W_\u2e80-\uffff]+|[^\W_]")
_LONGEST_WORD = 40


class PlanWords:
    """The words of a plan, less what it excludes or has struck out."""

    def __init__(self, subject: Subject) -> None:
        self._words: list[tuple[str, str, int]] = []
        self._places: dict[str, list[int]] = defaultdict(list)
        self._lines: list[str] = []
        for document in subject.documents:
            excluded = {n for span in document.plan.exclusions for n in range(span.start_line, span.end_line + 1)}
            for block in document.plan.blocks:
                if block.start_line not in excluded and not document.is_struck(block.start_line):
                    self._add(block.text, block.start_line)

    def _add(self, text: str, first_line: int) -> None:
        for line, content in enumerate(text.split("\n"), first_line):
            self._lines.append(content)
            for word in _WORD.findall(content):
                self._places[stem(word)].append(len(self._words))
                self._words.append((stem(word), word, line))

    def find(self, phrase: str) -> tuple[str, int] | None:
        """The phrase as the plan spells it, and its line."""
        wanted = stems(phrase)
        for start in self._places.get(wanted[0], ()) if wanted else ():
            words = self._words[start : start + len(wanted)]
            if tuple(word[0] for word in words) == wanted:
                return phrase if len(words) > 1 else words[0][1], words[0][2]
        return None

    def find_name(self, name: str) -> tuple[str, int] | None:
        """An everyday word names a technology only when it is capitalised after a word that is not."""
        places = self._places.get(stem(name), ())
        for start in (place for place in places if place and self._words[place][1] == name.capitalize()):
            (_, before, line_before), (_, word, line) = self._words[start - 1 : start + 1]
            if line == line_before and before.islower() and any(f"{before} {word}" in text for text in self._lines):
                return word, line
        return None


def wakes(critic: Critic, words: PlanWords, technologies: Collection[str]) -> str:
    """What in the plan wakes this critic, or nothing."""
    in_its_stack = not critic.stacks or any(stack in technologies for stack in critic.stacks)
    is_technology = critic.stacks or not critic.keywords
    for keyword in (critic.name, *critic.keywords) if is_technology else critic.keywords:
        is_everyday = stems(keyword) in _common()
        if keyword == critic.name and is_everyday and critic.stacks:
            found = words.find_name(keyword)
        else:
            found = words.find(keyword) if in_its_stack or not is_everyday else None
        if found:
            return f'"{found[0]}" on line {found[1]}'
    return ""


def stems(phrase: str) -> tuple[str, ...]:
    return tuple(map(stem, _WORD.findall(phrase)))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state while it works, so threads do not share one.
    return str(EnglishStemmer().stemWord(word.lower()[:_LONGEST_WORD]))


@cache
def _common() -> frozenset[tuple[str, ...]]:
    return frozenset(map(stems, Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8").splitlines()))
