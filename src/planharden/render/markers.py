"""The hidden first line of each of our comments. It says what the comment is and carries state.

    <!-- planharden:summary v1 STATE -->     the whole state, or as much of it as fits
    <!-- planharden:finding v1 F3 +F1 LOOK STATE -->
                                             the findings whose thread it is, those that its suggestion also
                                             settles, a digest of what it shows, and a state of the former
    <!-- planharden:reply v1 KEY [STATE] --> what was answered, and a state of any finding that the answer changed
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
from planharden.state.thread import ThreadState, dump_state, load_state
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


def replies_by_key(comments: Sequence[Comment]) -> Iterator[tuple[str, Comment]]:
    """Each with the key of what it answers."""
    return ((words[0], comment) for comment, words in marked(comments, "reply") if words)


def has_reply(comments: Sequence[Comment], key: str) -> bool:
    return any(answered == key for answered, _ in replies_by_key(comments))


def reply_marker(key: str, reports: Sequence[Report]) -> str:
    changed = [(r, f) for r in reports for f in r.findings if f.talk and str(f.talk.comment) == key]
    for slim in (lambda finding: replace(finding, votes=()), _trace) if changed else ():
        holders = tuple(Report(subject=r.subject, digest=r.digest, findings=(slim(f),)) for r, f in changed)
        if len(packed := _pack(ThreadState(reports=holders))) <= _COMFORTABLE_BYTES:
            return marker("reply", key, packed)
    return marker("reply", key)


def changed_by_reply(comments: Sequence[Comment], key: int) -> tuple[Report, ...]:
    return next((_unpack(words[1:]).reports for _, words in marked(comments, "reply") if words[:1] == [str(key)]), ())


def sticky_of(comments: Sequence[Comment]) -> Comment | None:
    return next((comment for comment, _ in marked(comments, "summary")), None)


@dataclass(frozen=True)
class MarkedComment:
    """An inline comment of ours, as its marker describes it."""

    comment: Comment
    own: list[str]
    also: list[str]
    look: str
    packed: str

    @property
    def round(self) -> int:
        return _unpack([self.packed]).round


def inline_threads(comments: Sequence[Comment]) -> list[MarkedComment]:
    return [
        MarkedComment(
            comment, [w for w in words[:-2] if w[0] == "F"], [w[1:] for w in words[:-2] if w[0] == "+"], *words[-2:]
        )
        for comment, words in marked(comments, "finding")
        if len(words) > 2
    ]


def inline_by_finding(comments: Sequence[Comment]) -> dict[str, Comment]:
    return {id_: thread.comment for thread in inline_threads(comments) for id_ in thread.own}


def findings_of_thread(reply: Comment, comments: Sequence[Comment]) -> list[str]:
    return next((t.own + t.also for t in inline_threads(comments) if t.comment.id == reply.reply_to), [])


def summary_marker(state: ThreadState) -> str:
    state = replace(state, offered={}, checking="")
    for detail in (3, 2, 1, 0, -1):
        packed = _pack(_slimmed(state, detail))
        if len(packed) <= (_COMFORTABLE_BYTES if detail > 0 else _MOST_BYTES):
            return marker("summary", packed)
    return marker("summary", _pack(replace(state, reports=(), shelved=())))


def finding_marker(own: Sequence[Finding], also: Sequence[Finding], look: str, report: Report, round_: int) -> str:
    findings = tuple(replace(finding, votes=finding.votes if finding.conflict else ()) for finding in own)
    ids = (*(finding.id for finding in own), *(f"+{finding.id}" for finding in also))
    for held in (findings, tuple(map(_trace, findings))):
        holder = Report(subject=report.subject, kind=report.kind, round=report.round, findings=held)
        packed = _pack(ThreadState(reports=(holder,), round=round_))
        if len(packed) <= _COMFORTABLE_BYTES:
            break
    return marker("finding", *ids, look, packed)


def recover(comments: Sequence[Comment], inline: Sequence[Comment]) -> ThreadState:
    """The state as far as the markers tell it, for when the database does not."""
    state = next((_unpack(words) for _, words in marked(comments, "summary")), ThreadState())
    reports = {report.subject: report for report in state.reports}
    known = {finding.id for report in state.reports + state.shelved for finding in report.findings}
    offered: dict[str, int] = {}
    for thread in inline_threads(inline):
        held = _unpack([thread.packed])
        for report in held.reports:
            offered |= {finding.id: held.round for finding in report.findings}
            unknown = tuple(finding for finding in report.findings if finding.id not in known)
            known.update(finding.id for finding in unknown)
            if unknown:
                rest = reports.get(report.subject, replace(report, findings=()))
                reports[report.subject] = replace(rest, findings=rest.findings + unknown)
    return replace(
        state,
        reports=tuple(reports.values()),
        next_id=max([state.next_id, *(int(id_[1:]) + 1 for id_ in known)]),
        round=max([state.round, *offered.values()]),
        offered=offered,
    )


def _slimmed(state: ThreadState, detail: int) -> ThreadState:
    """3 keeps all; 2 enough to go on; 1 enough to know each finding again; 0 dismissals; -1 their trace."""

    def slim(report: Report) -> Report:
        report = replace(report, texts={}, graph=())
        if detail == 3:
            return report
        report = replace(report, suppressed=(), dropped=(), sound=())
        if detail == 2:
            return replace(
                report, findings=tuple(replace(f, votes=()) if f.counts else _stub(f) for f in report.findings)
            )
        kept = [f for f in report.findings if detail == 1 or f.state in ("dismissed", "withdrawn")]
        report = replace(report, comparison=report.comparison and replace(report.comparison, rows=(), unread=()))
        # Without its findings, a ledger would claim a review whose results are gone.
        return replace(report, findings=tuple(map(_trace if detail < 0 else _stub, kept)), ledger=(), digest="")

    def slim_all(reports: Sequence[Report]) -> tuple[Report, ...]:
        # Thousands of plans that were never read must not crowd out the few that were.
        return tuple(r for r in map(slim, reports) if detail == 3 or r.findings or r.digest)

    return replace(state, reports=slim_all(state.reports), shelved=slim_all(state.shelved))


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
    return replace(_stub(finding), title=title, quote=quote, step="", settled=settled, proposed=None, fix=None)


def _pack(state: ThreadState) -> str:
    return base64.b64encode(zlib.compress(dump_state(state))).decode()


def _unpack(words: list[str]) -> ThreadState:
    """A marker that someone has edited into nonsense remembers nothing."""
    try:
        return load_state(zlib.decompressobj().decompress(base64.b64decode(words[-1]), 8 * limits.MIB))
    except (IndexError, ValueError, zlib.error):
        return ThreadState()
