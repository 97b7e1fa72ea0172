"""Turns the anchor and the quote that a critic gave into a place in the subject."""

from dataclasses import dataclass
from typing import Literal

from planharden.plan.model import Anchor, Plan
from planharden.plan.quotes import fold
from planharden.plan.subject import Document, Subject

Miss = Literal["not-found", "quote-not-found"]


@dataclass(frozen=True)
class Place:
    document: Document
    start_line: int
    end_line: int


def locate(subject: Subject, anchor: str, quote: str) -> Place | Miss:
    named = [(d, a) for d in subject.documents for a in d.plan.anchors if fold(anchor) in (fold(a.key), fold(a.title))]
    if not named and (anchor.strip() or not quote.strip()):
        return "not-found"
    if not quote.strip():
        document, first = named[0]
        return Place(document, first.start_line, first.start_line)
    quoted = [(d, lines) for d in subject.documents for lines in d.quotes.find(quote)]
    if not quoted:
        return "quote-not-found"
    inside = [(d, lines) for d, lines in quoted if any(d is o and a.holds(lines[0]) for o, a in named)]
    document, (start, end) = (inside or quoted)[0]
    return Place(document, start, end)


def anchor_at(plan: Plan, line: int) -> Anchor | None:
    """The most specific anchor that holds a line; among sections, the innermost."""
    for anchors in (plan.units, plan.criteria, plan.steps, plan.sections):
        if holding := [anchor for anchor in anchors if anchor.holds(line)]:
            return holding[-1]
    return None
