"""Whether a plan writes data or stores a new field. These call for certain critics, whatever the judge says."""

import re
from dataclasses import dataclass

from planharden.panel.critic import Signal
from planharden.plan.subject import Subject

_DATA = r"(?:rows?|records?|tables?|database|db|collections?|columns?|balances?|counters?|redis|buckets?)"
_NEAR = r"[^.\n]{0,60}?"
# English, SQL and ORM calls. For plans in other languages the judge chooses these critics.
_PATTERNS: dict[Signal, re.Pattern[str]] = {
    "stores-field": re.compile(
        rf"\b(?:add column|create table|add_?column|(?:add|adds|adding|new|introduces?|creates?)\b{_NEAR}\bcolumns?"
        rf"|(?:add|adds|adding|new)\b{_NEAR}\bfields?\b{_NEAR}\b(?:model|schema|entity|{_DATA})"
        rf"|(?:stores?|persists?|saves?)\b{_NEAR}\b(?:fields?|columns?)|(?:new|creates?|adds?)\b{_NEAR}` table)\b",
        re.IGNORECASE,
    ),
    "writes-data": re.compile(
        rf"\b(?:insert into|delete from|update \w+ set|upserts?|persists?|backfills?"
        rf"|(?:inserts?|writes?|saves?|stores?|updates?|deletes?|increments?|decrements?|creates?)\b{_NEAR}\b{_DATA})\b"
        r"|\b(?-i:POST|PUT|PATCH|DELETE) /|\.(?:save|insert|upsert|create_?many|update_?many)\(",
        re.IGNORECASE,
    ),
}
_NOT_STORED = re.compile(r"\b(?:readme|markdown|docs?|css|grid|layout|ui|csv|no|not|without)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Sighting:
    anchor: str
    line: int
    text: str


def find_signals(subject: Subject) -> dict[Signal, Sighting]:
    """The first place for each, inside a step if there is one. Storing a field is writing data too."""
    lines = [
        (not (anchor and anchor.kind in ("unit", "step")), Sighting(anchor.key if anchor else "", number, line))
        for document in subject.documents
        for number, line in enumerate(document.lines, 1)
        if any(pattern.search(line) for pattern in _PATTERNS.values()) and not _NOT_STORED.search(line)
        if not document.is_struck(number) and not any(span.holds(number) for span in document.plan.exclusions)
        for anchor in [document.anchor_at(number)]
    ]
    found: dict[Signal, Sighting] = {}
    for _, sighting in sorted(lines, key=lambda pair: pair[0]):
        found.setdefault("writes-data", sighting)
        if _PATTERNS["stores-field"].search(sighting.text):
            found.setdefault("stores-field", sighting)
    return found
