"""Turns the anchor and the quote that a critic gave into a place in the subject."""

from dataclasses import dataclass
from typing import Literal

from planharden.plan.outline.sections import number_of
from planharden.plan.outline.vocabulary import spelling
from planharden.plan.subject import Document, Subject
from planharden.plan.types import Anchor

Miss = Literal["not-found", "struck", "quote-not-found"]
_SPECIFICITY = ("unit", "criterion", "step", "heading")


@dataclass(frozen=True)
class Place:
    document: Document
    start_line: int
    end_line: int


def locate(subject: Subject, anchor: str, quote: str) -> Place | Miss:
    named = resolve(subject, anchor)
    if not named and (anchor.strip() or not quote.strip()):
        return "not-found"
    live = [(document, found) for document, found in named if not document.is_struck(found.start_line)]
    if named and not live:
        return "struck"
    if not quote.strip():
        document, first = live[0]
        return Place(document, first.start_line, first.start_line)
    quoted = [(document, lines) for document in subject.documents for lines in document.find(quote)]
    standing = [(document, lines) for document, lines in quoted if not document.is_struck(lines[0])]
    if not standing:
        return "struck" if quoted else "quote-not-found"
    # The quote tells a repeated heading apart; failing that, it corrects the anchor.
    inside = [(d, lines) for owner, found in live for d, lines in standing if d is owner and found.holds(lines[0])]
    document, (start, end) = (inside or standing)[0]
    return Place(document, start, end)


def resolve(subject: Subject, name: str) -> list[tuple[Document, Anchor]]:
    """Everything that answers to a key, a title or an HTML id, the most specific kind first."""
    number = number_of(name)
    for wanted in filter(None, (spelling(name), spelling(number.written) if number else "")):
        if found := [(d, anchor) for d in subject.documents for anchor in d.by_spelling.get(wanted, ())]:
            return sorted(found, key=lambda pair: _SPECIFICITY.index(pair[1].kind))
    return []
