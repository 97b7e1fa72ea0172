"""The hidden first line of each of our comments. It says what the comment is and carries state.

    <!-- planharden:summary v1 STATE -->     the whole casefile, or as much of it as fits
    <!-- planharden:finding v1 F3 +F1 LOOK STATE -->
                                             the findings whose thread it is, those that its suggestion also
                                             settles, a digest of what it shows, and a casefile of the former
    <!-- planharden:reply v1 KEY -->         what was answered
    <!-- planharden:review v1 -->

STATE is JSON, deflated, in base 64, so that no text in it can close the comment.
"""

import base64
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from planharden import limits
from planharden.findings.finding import Finding
from planharden.findings.report import Report
from planharden.ports.github import Comment
from planharden.state.thread import Casefile, dump_casefile, load_casefile
from planharden.text.strings import shorten

_MARKER = re.compile(r"<!-- planharden:(\w+) v1((?: [\w+/=:.\[\]-]+)*) -->")
_COMFORTABLE_BYTES = 24_000
# Dismissals come before visible rows, so they may take all but the first screen.
_MOST_BYTES = limits.POSTED_BYTES - 10_000


def marker(kind: str, *words: str) -> str:
    return " ".join(("<!-- planharden:" + kind, "v1", *words, "-->"))


def is_marked(body: str) -> bool:
    """Whoever wrote it, such a comment holds no command."""
    return body.startswith("<!-- planharden:")


def marked(comments: Sequence[Comment], kind: str) -> Iterator[tuple[Comment, list[str]]]:
    """A comment is ours when both its author and its marker are."""
    for comment in comments:
        match = _MARKER.match(comment.body) if comment.by_us else None
        if match and match[1] == kind:
            yield comment, match[2].split()


def sticky_of(comments: Sequence[Comment]) -> Comment | None:
    return next((comment for comment, _ in marked(comments, "summary")), None)


@dataclass(frozen=True)
class Marked:
    """An inline comment of ours, as its marker describes it."""

    comment: Comment
    own: list[str]
    also: list[str]
    look: str
    state: str

    @property
    def round(self) -> int:
        return _unpack([self.state]).round


def inline_threads(comments: Sequence[Comment]) -> list[Marked]:
    return [
        Marked(comment, [w for w in words[:-2] if w[0] == "F"], [w[1:] for w in words[:-2] if w[0] == "+"], *words[-2:])
        for comment, words in marked(comments, "finding")
        if len(words) > 2
    ]


def inline_by_finding(comments: Sequence[Comment]) -> dict[str, Comment]:
    return {id_: thread.comment for thread in inline_threads(comments) for id_ in thread.own}


def findings_of_thread(reply: Comment, comments: Sequence[Comment]) -> list[str]:
    return next((t.own + t.also for t in inline_threads(comments) if t.comment.id == reply.reply_to), [])


def summary_marker(casefile: Casefile) -> str:
    casefile = replace(casefile, offered={}, checking="")
    for detail in (3, 2, 1):
        state = _pack(_slimmed(casefile, detail))
        if len(state) <= _COMFORTABLE_BYTES:
            return marker("summary", state)
    for detail in (0, -1):
        state = _pack(_slimmed(casefile, detail))
        if len(state) <= _MOST_BYTES:
            return marker("summary", state)
    return marker("summary", _pack(replace(casefile, reports=(), shelved=())))


def finding_marker(own: Sequence[Finding], also: Sequence[Finding], look: str, report: Report, round_: int) -> str:
    findings = tuple(replace(finding, votes=finding.votes if finding.conflict else ()) for finding in own)
    ids = (*(finding.id for finding in own), *(f"+{finding.id}" for finding in also))
    for held in (findings, tuple(map(_trace, findings))):
        holder = Report(subject=report.subject, kind=report.kind, round=report.round, findings=held)
        state = _pack(Casefile(reports=(holder,), round=round_))
        if len(state) <= _COMFORTABLE_BYTES:
            break
    return marker("finding", *ids, look, state)


def recover(comments: Sequence[Comment], inline: Sequence[Comment]) -> Casefile:
    """The casefile as far as the markers tell it, for when the database does not."""
    casefile = next((_unpack(words) for _, words in marked(comments, "summary")), Casefile())
    reports = {report.subject: report for report in casefile.reports}
    known = {finding.id for report in casefile.reports + casefile.shelved for finding in report.findings}
    offered: dict[str, int] = {}
    for thread in inline_threads(inline):
        held = _unpack([thread.state])
        for report in held.reports:
            offered |= {finding.id: held.round for finding in report.findings}
            unknown = tuple(finding for finding in report.findings if finding.id not in known)
            known.update(finding.id for finding in unknown)
            if unknown:
                rest = reports.get(report.subject, replace(report, findings=()))
                reports[report.subject] = replace(rest, findings=rest.findings + unknown)
    return replace(
        casefile,
        reports=tuple(reports.values()),
        next_id=max([casefile.next_id, *(int(id_[1:]) + 1 for id_ in known)]),
        round=max([casefile.round, *offered.values()]),
        offered=offered,
    )


def _slimmed(casefile: Casefile, detail: int) -> Casefile:
    """3 keeps all; 2 enough to go on; 1 enough to know each finding again; 0 dismissals; -1 their trace."""

    def slim(report: Report) -> Report:
        report = replace(report, texts={}, graph=())
        if detail == 3:
            return report
        report = replace(report, suppressed=(), dropped=(), sound=())
        if detail == 2:
            return replace(
                report,
                findings=tuple(replace(f, votes=()) if f.counts else _stub(f) for f in report.findings),
            )
        kept = [f for f in report.findings if detail == 1 or f.state in ("dismissed", "withdrawn")]
        report = replace(report, comparison=report.comparison and replace(report.comparison, rows=(), unread=()))
        # Without its findings, a ledger would claim a review whose results are gone.
        return replace(report, findings=tuple(map(_trace if detail < 0 else _stub, kept)), ledger=(), digest="")

    def slim_all(reports: Sequence[Report]) -> tuple[Report, ...]:
        # Thousands of plans that were never read must not crowd out the few that were.
        return tuple(r for r in map(slim, reports) if detail == 3 or r.findings or r.digest)

    return replace(casefile, reports=slim_all(casefile.reports), shelved=slim_all(casefile.shelved))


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
        write_up=None,
    )


def _trace(finding: Finding) -> Finding:
    """The start of a quote still matches the whole of it."""
    settled = finding.settled and replace(finding.settled, words=shorten(finding.settled.words, 40), note="")
    title, quote = shorten(finding.title, 60), finding.quote[:60]
    return replace(_stub(finding), title=title, quote=quote, settled=settled, proposed=None)


def _pack(casefile: Casefile) -> str:
    return base64.b64encode(zlib.compress(dump_casefile(casefile))).decode()


def _unpack(words: list[str]) -> Casefile:
    """A marker that someone has edited into nonsense remembers nothing."""
    try:
        return load_casefile(zlib.decompressobj().decompress(base64.b64decode(words[-1]), 8 * limits.MIB))
    except (IndexError, ValueError, zlib.error):
        return Casefile()
