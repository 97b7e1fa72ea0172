"""Puts what the loop found in its working copies back on the text that people have."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from planharden.findings.edits.combine import Change, original_lines
from planharden.findings.edits.locate import moved
from planharden.findings.finding import Finding, position
from planharden.findings.report import Report
from planharden.plan.subject import Subject
from planharden.text.strings import shorten


def on_the_original(
    original: Subject, first: Report, last: Report, applied: Mapping[str, Finding], changes: Sequence[Change]
) -> list[Finding]:
    """Each finding that the loop mended is open again, with the net change that names it as its edit."""
    at_first = {finding.id: finding for finding in first.findings}
    findings: list[Finding] = []
    faulty: dict[str, str] = {}
    for latest in last.findings:
        start = at_first.get(latest.id)
        own = next((change for change in changes if latest.id in change.findings), None)
        if latest.by_check and start is None:
            faulty |= _blamed(latest, changes)
        elif latest.counts:
            findings.append(_still_open(latest, start, own, original, changes))
        elif own:
            findings.append(_mended(applied[latest.id], start, own, original))
        elif start:
            by_others = start.counts and not start.by_check
            findings.append(replace(start, mended_by=tuple(applied)) if by_others else start)
    return [
        replace(
            f,
            round=min(f.round, first.round),
            held_in=original.digest,
            applied=False,
            concern=faulty.get(f.id, f.concern),
        )
        for f in findings
    ]


def _blamed(found: Finding, changes: Sequence[Change]) -> dict[str, str]:
    """What a check finds only in the working copy is the fault of the edit that wrote it."""
    line = original_lines(changes, found.path, found.start_line, found.start_line)[0]
    at_fault = (c for c in changes if c.path == found.path and c.edit.start_line <= line <= c.edit.end_line)
    reason = f"its edit fails the {found.critics[0]} check: {found.title}"
    return {id_: reason for change in at_fault for id_ in change.findings if found.counts}


def _mended(finding: Finding, start: Finding | None, own: Change, original: Subject) -> Finding:
    placed = _at(finding, start) if start else _on_lines(finding, own.edit.start_line, own.edit.end_line, original)
    proposed = start.proposed if start else None
    if start and not (start.state == "accepted" and start.settled and start.settled.words):
        proposed = proposed or start.edit
    return replace(placed, edit=own.edit, proposed=proposed)


def _still_open(
    latest: Finding, start: Finding | None, own: Change | None, original: Subject, changes: Sequence[Change]
) -> Finding:
    document = original.document(latest.path) or original.documents[0]
    lines = original_lines(changes, latest.path, latest.start_line, latest.end_line)
    placed = _at(latest, start) if start else _on_lines(latest, *lines, original)
    edit = moved(latest.edit, document.lines) if latest.edit else None
    if own:
        return replace(placed, edit=own.edit)
    # An edit that is still waiting was found too late, or failed to land, and is no part of the loop's text.
    waiting = "the loop stopped before it could apply the edit" if latest.suggestible and changes else ""
    return replace(placed, edit=edit, concern=latest.concern or waiting)


def _at(finding: Finding, start: Finding) -> Finding:
    place = {name: getattr(start, name) for name in ("path", "anchor", "section", "start_line", "end_line", "quote")}
    return replace(finding, **place)


def _on_lines(finding: Finding, start: int, end: int, original: Subject) -> Finding:
    """A finding about text that only the working copy has points at the lines that became that text."""
    document = original.document(finding.path) or original.documents[0]
    places = document.find(finding.quote)
    if places:
        return replace(finding, **position(document, *min(places, key=lambda place: abs(place[0] - start))))
    start, end = min(start, len(document.lines)), min(end, len(document.lines))
    return replace(finding, **position(document, start, end), quote=shorten(document.lines[start - 1], 400))
