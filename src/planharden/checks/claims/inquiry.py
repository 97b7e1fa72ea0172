"""What a claim check is: it says what it needs of the repository, and then judges each claim by what was read."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Literal

from planharden.checks.claims.mentions import PlanText
from planharden.findings.finding import Finding

# With more files of one name, the plan may mean any.
MOST_NAMESAKES = 5


@dataclass
class CodeSeen:
    """What was read of the repository. A file that is too long, or is not text, is left out."""

    head: dict[str, str] = field(default_factory=dict)
    base: dict[str, str] = field(default_factory=dict)
    # Some of the files that hold each word. A word whose search did not finish is left out.
    homes: dict[str, list[str]] = field(default_factory=dict)
    # The files of head that match a check's `pattern`.
    matching: list[str] = field(default_factory=list)
    # False if the search for them was not made, or stopped at its limit.
    has_all_matching: bool = False

    def versions(self, path: str) -> list[str]:
        return list(dict.fromkeys(texts[path] for texts in (self.head, self.base) if path in texts))

    def holds(self, path: str, word: str) -> bool:
        return any(holds_word(text, word) for text in self.versions(path))


@dataclass(frozen=True)
class Upheld:
    """A claim that is true."""

    kind: Literal["name", "dependency", "command"]
    text: str


@dataclass(frozen=True)
class Doubt:
    """A fact that may or may not contradict the plan, for the lead to weigh."""

    fact: str


@dataclass(frozen=True)
class Unjudged:
    """A claim that a limit on the work left open."""


ClaimResult = Finding | Upheld | Doubt | Unjudged


class Inquiry:
    """One claim check on one plan. Its methods are called in this order, with the reading done in between."""

    def __init__(self, plan: PlanText) -> None:
        self.plan = plan

    def paths(self) -> Iterable[str]:
        """The files to read, in head and base."""
        return ()

    def words(self, seen: CodeSeen) -> Iterable[str]:
        """The words to search for, in head and base."""
        return ()

    def pattern(self) -> str:
        """An RE2 expression for further files to read, in head."""
        return ""

    def results(self, seen: CodeSeen) -> Iterator[ClaimResult]:
        raise NotImplementedError


def holds_word(text: str, word: str) -> bool:
    # With the word first, the search skips ahead to it.
    return word in text and bool(re.search(rf"{re.escape(word)}(?<!\w{re.escape(word)})(?!\w)", text))


def nearest_spelling(word: str, known: Collection[str]) -> str:
    """The same letters in another style, or else the one spelling that is very close."""
    letters = _letters(word)
    ends = (word[:2].lower(), word[-2:].lower())
    alike = [
        o for o in known if abs(len(o) - len(word)) < 8 and (o[:2].lower() == ends[0] or o[-2:].lower() == ends[1])
    ]
    same = [other for other in alike if _letters(other) == letters]
    close = same or get_close_matches(word, alike, 2, 0.8 if len(word) < 8 else 0.86)
    return close[0] if len(close) == 1 else ""


def _letters(word: str) -> str:
    return re.sub(r"[\W_]", "", word.lower())
