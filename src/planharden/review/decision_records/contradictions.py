"""Findings that set a plan against a decision record: their proof, and when the record stops binding."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from planharden.findings.finding import DECISIONS, Drop, Evidence, Finding
from planharden.findings.from_critics.evidence import cited_path, quoted_passages
from planharden.findings.from_critics.schema import Claim
from planharden.findings.from_critics.validate import validate
from planharden.plan.anchors import Place
from planharden.plan.quotes import fold
from planharden.plan.subject import Subject
from planharden.review.decision_records.parse import DecisionRecord
from planharden.text.strings import shorten

_CONCERN = "it contradicts an accepted decision: change the plan, or supersede the record"
# A word or two is found in any record, and proves nothing.
_SHORTEST_QUOTE = 10


def contradiction(
    claim: Claim, critics: tuple[str, ...], subject: Subject, records: Sequence[DecisionRecord], revision: str
) -> Finding | Drop:
    """Validates a claim of the decisions critic, which must quote both the plan and a record."""

    def prove(claim: Claim, place: Place) -> tuple[Evidence, ...] | str:
        if not place.quote:
            return "quote-not-found"
        return _quoted_records(claim, records, revision) or "record-not-quoted"

    if claim.severity == "low":
        # A low finding is a note, which nobody is asked to decide.
        claim = claim.model_copy(update={"severity": "medium"})
    found = validate(claim, critics, subject, prove)
    if isinstance(found, Drop):
        return found
    return replace(found, concern=_CONCERN, records=tuple(dict.fromkeys(item.path for item in found.evidence)))


def _quoted_records(claim: Claim, records: Sequence[DecisionRecord], revision: str) -> tuple[Evidence, ...]:
    """The claim's quotes that stand in a record. One under a miswritten name counts if only one record has it."""
    found: list[Evidence] = []
    for item in claim.evidence:
        holding = [
            (record, passages)
            for record in records
            if (passages := quoted_passages(item, record.quotes))
            and sum(len(fold(each.text).encode()) for each in passages) >= _SHORTEST_QUOTE
        ]
        meant = [pair for pair in holding if f"/{pair[0].name}".endswith(f"/{cited_path(item)}")] or holding
        if len(meant) == 1:
            record, passages = meant[0]
            for each in passages:
                line = 0 if record.kind == "map" else each.start_line
                found.append(Evidence(record.name, shorten(each.text, 240), line, revision))
    return tuple(dict.fromkeys(found))[:5]


def under_records(finding: Finding, binding: Mapping[str, DecisionRecord], unknown: Collection[str]) -> Finding:
    """Fixed once none of its records binds, and open again if one comes back. `unknown` ones could not be read."""
    if not finding.records or finding.critics != (DECISIONS,) or not set(unknown).isdisjoint(finding.records):
        return finding
    records = [binding[name] for name in finding.records if name in binding]
    if finding.counts and not records:
        return replace(finding, state="fixed", lapsed=True, edit=None, proposed=None)
    if finding.state == "fixed" and finding.lapsed and records:
        return replace(finding, state="open", lapsed=False, settled=None)
    # A record that was reworded is put to the critic again, which brings the finding back if it still holds.
    quotes = [item.quote.removesuffix("…") for item in finding.evidence]
    reworded = quotes and not any(record.quotes.find(quote) for record in records for quote in quotes)
    return replace(finding, state="fixed", edit=None, proposed=None) if finding.counts and reworded else finding
