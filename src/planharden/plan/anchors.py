"""Turns the anchor and the quote that a critic gave into a place in the subject."""

import re
from dataclasses import dataclass
from typing import Literal

from planharden.plan.multi_file import part_name
from planharden.plan.outline.sections import number_of
from planharden.plan.outline.vocabulary import spelling
from planharden.plan.subject import Document, Subject
from planharden.plan.types import Anchor

Miss = Literal["not-found", "struck", "quote-not-found"]
_SPECIFICITY = ("unit", "criterion", "step", "heading")
_BETWEEN_PARTS = re.compile(r"[>›»→/|,;:()\[\]§#&+·—–，、：]|\s-\s|\s(?:and|in|under)\s")
_LINE_NUMBER = re.compile(r"(?:\blines?\s*|\bL|\.\w+:)(\d{1,7})\b", re.IGNORECASE)
_LONGEST_ANCHOR = 300


@dataclass(frozen=True)
class Place:
    document: Document
    start_line: int
    end_line: int
    # The document's own words for what was quoted.
    quote: str = ""


def locate(subject: Subject, anchor: str, quote: str) -> Place | Miss:
    """The quote decides. The anchor tells its places apart, or stands in for a quote that was not given."""
    if places := _quoted(subject, quote):
        best = _most_likely(subject, anchor[:_LONGEST_ANCHOR], places)
        return "struck" if best.document.is_struck(best.start_line) else best
    named = resolve(subject, anchor)
    if not named and (anchor.strip() or not quote.strip()):
        return "not-found"
    live = [(document, found) for document, found in named if not document.is_struck(found.start_line)]
    if named and not live:
        return "struck"
    if quote.strip():
        return "quote-not-found"
    document, first = live[0]
    return Place(document, first.start_line, first.start_line)


def _quoted(subject: Subject, quote: str) -> list[Place]:
    found = [(d, passage) for d in subject.documents for passage in d.passages(quote)] if quote.strip() else []
    closest = [(document, passage) for document, passage in found if not passage.loose] or found
    return [Place(document, passage.start_line, passage.end_line, passage.text) for document, passage in closest]


def _most_likely(subject: Subject, anchor: str, places: list[Place]) -> Place:
    """The place that most parts of the anchor hold; of equals, the first that is not struck out."""
    if len(places) == 1:
        return places[0]
    parts = [anchor, *_BETWEEN_PARTS.split(anchor), *(word for word in anchor.split() if re.search(r"\d", word))]
    named = [resolve(subject, part) for part in dict.fromkeys(map(str.strip, parts)) if part]
    number = _LINE_NUMBER.search(anchor)

    def doubt(place: Place) -> tuple[int, bool, bool, int]:
        document, line = place.document, place.start_line
        holding = sum(any(d is document and found.holds(line) for d, found in each) for each in named)
        distance = max(line - int(number[1]), int(number[1]) - place.end_line, 0) if number else 0
        return -holding, part_name(subject.name, document.path) not in anchor, document.is_struck(line), distance

    return min(places, key=doubt)


def resolve(subject: Subject, name: str) -> list[tuple[Document, Anchor]]:
    """Everything that answers to a key, a title or an HTML id, the most specific kind first."""
    number = number_of(name)
    for wanted in filter(None, (spelling(name), spelling(number.written) if number else "")):
        if found := [(d, anchor) for d in subject.documents for anchor in d.by_spelling.get(wanted, ())]:
            return sorted(found, key=lambda pair: _SPECIFICITY.index(pair[1].kind))
    return []
