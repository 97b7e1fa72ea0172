"""Puts what the loop found in its working copies back on the text that people have."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from planharden.findings.draft import Change, original_lines
from planharden.findings.edits import moved
from planharden.findings.finding import Finding, position
from planharden.findings.report import Report
from planharden.plan.subject import Subject
from planharden.text import shorten


def on_the_original(
    original: Subject, first: Report, last: Report, applied: Mapping[str, Finding], changes: Sequence[Change]
) -> tuple[list[Finding], list[Change]]:
    """Each finding that the loop mended is open again, with the net change that names it as its edit."""
    at_first = {finding.id: finding for finding in first.findings}
    findings = []
    for latest in last.findings:
        start = at_first.get(latest.id)
        own = next((change for change in changes if latest.id in change.findings), None)
        if start and not start.counts and not latest.counts:
            findings.append(start)
        elif latest.counts:
            findings.append(_still_open(latest, start, own, original, changes))
        elif start and start.by_check and not own:
            findings.append(start)
        elif mended := _mended(applied.get(latest.id) or start or latest, start, own, original, changes):
            findings.append(mended)
    return [
        replace(f, round=min(f.round, first.round), held_in=original.digest, applied=False) for f in findings
    ], list(changes)


def _mended(
    finding: Finding, start: Finding | None, own: Change | None, original: Subject, changes: Sequence[Change]
) -> Finding | None:
    """Without an edit of its own, it was fixed by another's, and the nearest change is taken to be that one."""
    near = [change for change in changes if change.path == finding.path]
    if own is None and (start is None or not near):
        return start
    change = own or min(near, key=lambda change: abs(change.edit.start_line - finding.start_line))
    placed = (
        _at(finding, start) if start else _on_lines(finding, change.edit.start_line, change.edit.end_line, original)
    )
    state = finding.state if finding.counts else "open"
    return replace(placed, edit=change.edit, state=state, concern=finding.concern if own else "")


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
