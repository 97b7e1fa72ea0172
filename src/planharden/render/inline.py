"""Which findings get a comment on their lines, and which of those carry a suggested change."""

import re
from collections.abc import Mapping, Sequence

from planharden import limits
from planharden.findings.casefile import Casefile
from planharden.findings.finding import Finding, rank
from planharden.findings.report import Report
from planharden.plan.subject import Document
from planharden.render import markers
from planharden.render.hunks import Hunks
from planharden.render.links import Links
from planharden.render.shown import ChangedFile, Comment, InlineComment
from planharden.render.templates import render

_SUGGESTION = re.compile(r"^`{3,}suggestion$", re.MULTILINE)


def new_inline_comments(
    casefile: Casefile,
    documents: Mapping[str, Document],
    files: Sequence[ChangedFile],
    existing: Sequence[Comment],
    max_inline: int,
    links: Links,
) -> list[InlineComment]:
    """The comments that should be on the pull request and are not there yet, worst first."""
    offered = markers.recover([], existing).offered | casefile.offered
    room = max_inline - list(offered.values()).count(casefile.round)
    hunks = {file.path: Hunks(file.patch) for file in files if file.path in documents}
    suggested = [
        (comment.path, comment.lines)
        for comment in markers.inline_by_finding(existing).values()
        if comment.lines and _SUGGESTION.search(comment.body)
    ]
    waiting = [
        (finding, report)
        for report in casefile.reports
        for finding in report.counting
        if report.kind == "plan" and finding.id not in offered and finding.path in hunks
    ]
    comments: list[InlineComment] = []
    for finding, report in sorted(waiting, key=lambda pair: rank(pair[0])):
        if len(comments) >= room:
            break
        suggestion = _suggestion_lines(finding, documents[finding.path], hunks[finding.path], suggested)
        lines = suggestion or hunks[finding.path].visible_part(finding.start_line, finding.end_line)
        body = _body(finding, report, casefile.round, links, suggest=suggestion is not None)
        if lines and len(body.encode()) <= limits.POSTED_BYTES:
            comments.append(InlineComment(finding.id, finding.path, lines, body))
            suggested.extend([(finding.path, suggestion)] if suggestion else [])
    return comments


def review_body(comments: Sequence[InlineComment], sticky_url: str) -> str:
    suggestions = sum(bool(_SUGGESTION.search(comment.body)) for comment in comments)
    text = render("review", count=len(comments), suggestions=suggestions, sticky_url=sticky_url)
    return f"{markers.marker('review')}\n{text}"


def _suggestion_lines(
    finding: Finding, document: Document, hunks: Hunks, suggested: Sequence[tuple[str, tuple[int, int]]]
) -> tuple[int, int] | None:
    if not finding.edit or not document.saved_as.plain:
        return None
    start, end = finding.edit.start_line, finding.edit.end_line
    overlaps = any(path == finding.path and start <= last and first <= end for path, (first, last) in suggested)
    loses_mark = start == 1 and bool(document.saved_as.mark)
    return (start, end) if hunks.can_suggest(start, end) and not overlaps and not loses_mark else None


def _body(finding: Finding, report: Report, round_: int, links: Links, suggest: bool) -> str:
    text = render("finding", finding=finding, report=report, links=links, suggest=suggest)
    return f"{markers.finding_marker(finding, report, round_)}\n{text}"
