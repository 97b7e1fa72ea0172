"""Whether a plan writes data or stores a new field. These call for certain critics, whatever the judge says."""

import re
from dataclasses import dataclass

from planharden.panel.critic import Signal
from planharden.plan.subject import Subject

_DATA = r"(?:rows?|records?|tables?|database|db|collections?|columns?|balances?|counters?|redis|buckets?)"
_NEAR = r"[^.\n]{0,60}?"
_ADDS = r"(?:add|adds|adding|new|introduces?)"
# English, SQL and ORM calls. For plans in other languages the judge chooses these critics.
_PATTERNS: dict[Signal, re.Pattern[str]] = {
    "stores-field": re.compile(
        rf"\b(?:add column|create table|add_?column|(?:{_ADDS}|creates?)\b{_NEAR}\bcolumns?"
        rf"|{_ADDS}\b{_NEAR}(?:\bfields?\b|`){_NEAR}\b(?:model|entity|migration|tables?|collections?)"
        rf"|{_ADDS}\b{_NEAR}\bfield `\w+` (?:to|on) (?:the )?`(?-i:[A-Z][a-z])\w*"
        rf"|(?:stores?|persists?|saves?)\b{_NEAR}\b(?:fields?|columns?)|(?:new|creates?)\b{_NEAR}` table)\b",
        re.IGNORECASE,
    ),
    "writes-data": re.compile(
        rf"\b(?:insert into|delete from|update \w+ set|upserts?|persists?|backfills?"
        rf"|(?:inserts?|writes?|saves?|stores?|updates?|deletes?|increments?|decrements?|creates?)\b{_NEAR}\b{_DATA})\b"
        r"|\b(?-i:POST|PUT|PATCH|DELETE) /|\.(?:save|insert|upsert|create_?many|update_?many)\(",
        re.IGNORECASE,
    ),
}
_NOT_STORED = re.compile(r"\b(?:readme|markdown|docs?|css|grid|layout|ui|csv)\b|\.md\b", re.IGNORECASE)
_DENIED = re.compile(r"(?:\bno|\bnot|n't|\bwithout|\bnever)\W+(?:\w+\W+)?$", re.IGNORECASE)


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
        if any(_says(signal, line) for signal in _PATTERNS)
        if not document.is_struck(number) and not any(span.holds(number) for span in document.plan.exclusions)
        for anchor in [document.anchor_at(number)]
    ]
    found: dict[Signal, Sighting] = {}
    for _, sighting in sorted(lines, key=lambda pair: pair[0]):
        found.setdefault("writes-data", sighting)
        if _says("stores-field", sighting.text):
            found.setdefault("stores-field", sighting)
    return found


def _says(signal: Signal, line: str) -> bool:
    matches = _PATTERNS[signal].finditer(line)
    return any(
        not _DENIED.search(line[max(0, m.start() - 30) : m.start()]) for m in matches
    ) and not _NOT_STORED.search(line)
