"""The hidden first line of each of our comments. It says what the comment is and carries state.

    <!-- planharden:summary v1 STATE -->     the whole casefile, or as much of it as fits
    <!-- planharden:finding v1 F3 STATE -->  a casefile that holds that one finding
    <!-- planharden:reply v1 KEY -->         what was answered
    <!-- planharden:review v1 -->

STATE is JSON, deflated, in base 64, so that no text in it can close the comment.
"""

import base64
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from planharden import limits
from planharden.findings.casefile import Casefile, dump_casefile, load_casefile
from planharden.findings.finding import Finding
from planharden.findings.report import Report
from planharden.render.shown import Comment
from planharden.text import shorten

_MARKER = re.compile(r"<!-- planharden:(\w+) v1((?: [\w+/=:.\[\]-]+)*) -->")
_COMFORTABLE_BYTES = 24_000
# Dismissals come before visible rows, so they may take all but the first screen.
_MOST_BYTES = limits.POSTED_BYTES - 10_000


def marker(kind: str, *words: str) -> str:
    return " ".join(("<!-- planharden:" + kind, "v1", *words, "-->"))


def marked(comments: Sequence[Comment], kind: str) -> Iterator[tuple[Comment, list[str]]]:
    """A comment is ours when both its author and its marker are."""
    for comment in comments:
        match = _MARKER.match(comment.body) if comment.by_us else None
        if match and match[1] == kind:
            yield comment, match[2].split()


def sticky_of(comments: Sequence[Comment]) -> Comment | None:
    return next((comment for comment, _ in marked(comments, "summary")), None)


def inline_by_finding(comments: Sequence[Comment]) -> dict[str, Comment]:
    return {words[0]: comment for comment, words in marked(comments, "finding") if words}


def summary_marker(casefile: Casefile) -> str:
    casefile = replace(casefile, offered={}, checking="")
    for detail in (3, 2, 1):
        state = _pack(_slimmed(casefile, detail))
        if len(state) <= _COMFORTABLE_BYTES:
            return marker("summary", state)
    state = _pack(_slimmed(casefile, 0))
    bare = Casefile(next_id=casefile.next_id, round=casefile.round, answered=casefile.answered)
    return marker("summary", state if len(state) <= _MOST_BYTES else _pack(bare))


def finding_marker(finding: Finding, report: Report, round_: int) -> str:
    holder = Report(subject=report.subject, kind=report.kind, round=report.round, findings=(_stub(finding),))
    return marker("finding", finding.id, _pack(Casefile(reports=(holder,), round=round_)))


def recover(comments: Sequence[Comment], inline: Sequence[Comment]) -> Casefile:
    """The casefile as far as the markers tell it, for when the database does not."""
    casefile = next((_unpack(words) for _, words in marked(comments, "summary")), Casefile())
    reports = {report.subject: report for report in casefile.reports}
    known = {finding.id for report in casefile.reports + casefile.shelved for finding in report.findings}
    offered = {}
    for _, words in marked(inline, "finding"):
        held = _unpack(words)
        for report in held.reports:
            offered[words[0]] = held.round
            if words[0] not in known:
                known.add(words[0])
                rest = reports.get(report.subject, replace(report, findings=()))
                reports[report.subject] = replace(rest, findings=rest.findings + report.findings)
    return replace(
        casefile,
        reports=tuple(reports.values()),
        next_id=max([casefile.next_id, *(int(id_[1:]) + 1 for id_ in known)]),
        round=max([casefile.round, *offered.values()]),
        offered=offered,
    )


def _slimmed(casefile: Casefile, detail: int) -> Casefile:
    """3 keeps everything; 2 what is needed to go on; 1 enough to know each finding again; 0 dismissals."""

    def slim(report: Report) -> Report:
        if detail == 3:
            return report
        report = replace(report, suppressed=(), dropped=(), sound=())
        if detail == 2:
            return replace(
                report,
                findings=tuple(replace(f, votes=()) if f.counts else _stub(f) for f in report.findings),
            )
        kept = [f for f in report.findings if detail or f.state in ("dismissed", "withdrawn")]
        # Without its findings, a ledger would claim a review whose results are gone.
        return replace(report, findings=tuple(map(_stub, kept)), ledger=(), digest="")

    return replace(casefile, reports=tuple(map(slim, casefile.reports)), shelved=tuple(map(slim, casefile.shelved)))


def _stub(finding: Finding) -> Finding:
    return replace(
        finding,
        title=shorten(finding.title, 140),
        quote=finding.quote[:200],
        explanation="",
        suggestion="",
        evidence=(),
        edit=None,
        votes=(),
    )


def _pack(casefile: Casefile) -> str:
    return base64.b64encode(zlib.compress(dump_casefile(casefile))).decode()


def _unpack(words: list[str]) -> Casefile:
    """A marker that someone has edited into nonsense remembers nothing."""
    try:
        return load_casefile(zlib.decompressobj().decompress(base64.b64decode(words[-1]), 8 * limits.MIB))
    except (IndexError, ValueError, zlib.error):
        return Casefile()
