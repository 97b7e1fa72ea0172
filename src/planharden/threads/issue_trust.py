"""Whether an issue's own text is to be reviewed, and as what."""

from dataclasses import dataclass

from planharden.errors import UnreadableError
from planharden.findings import holds
from planharden.findings.report import NotReviewed
from planharden.ports.github import ThreadReader
from planharden.reading import plans
from planharden.reading.plans import Candidate
from planharden.reading.related_issues import RelatedIssues, may_label
from planharden.reading.snapshot import ThreadSnapshot
from planharden.reading.wayfinder import assemble_map, assemble_ticket
from planharden.review.request import ReviewRequest, text_digest


@dataclass(frozen=True)
class IssueSubject:
    candidate: Candidate | None = None
    hold: NotReviewed | None = None
    # The digest of the text that someone with permission has stood behind.
    vouched: str = ""


async def issue_subject(
    github: ThreadReader, snapshot: ThreadSnapshot, terms: ReviewRequest, vouched: str, asked: bool, known: bool
) -> IssueSubject:
    """`known` means that a command is about its earlier review."""
    thread, digest = snapshot.thread, text_digest(snapshot.thread.title, snapshot.thread.body)
    kind = snapshot.config.wayfinder_kind(thread.labels)
    if asked and (kind or thread.body.strip()):
        return IssueSubject(await _candidate(github, snapshot, terms, quiet=False), None, digest)
    labels = await _labels_that_count(github, snapshot)
    if not (labels or known):
        return IssueSubject(vouched=vouched)
    by_event = terms.voucher if terms.vouched == digest and terms.label in ("", *labels) else ""
    trusted = digest == vouched or await may_label(github, thread.author) or await may_label(github, by_event)
    quiet = not known and not any(map(snapshot.config.always_answers, labels))
    hold = None if labels and trusted else holds.EDITED
    return IssueSubject(await _candidate(github, snapshot, terms, quiet), hold, vouched if hold else digest)


async def _labels_that_count(github: ThreadReader, snapshot: ThreadSnapshot) -> list[str]:
    """Those that someone with permission set, and not a stranger's issue template."""
    labels = [label for label in snapshot.thread.labels if snapshot.config.asks_for_review(label)]
    labellings = await github.labellings() if labels else {}
    return [label for label in labels if label in labellings and await may_label(github, labellings[label].login)]


async def _candidate(github: ThreadReader, snapshot: ThreadSnapshot, terms: ReviewRequest, quiet: bool) -> Candidate:
    kind, related = snapshot.config.wayfinder_kind(snapshot.thread.labels), RelatedIssues(github, snapshot)
    if kind is None and not terms.draft:
        return plans.issue_body(snapshot)
    try:
        if kind == "map":
            subject = await assemble_map(related)
        else:
            subject = await assemble_ticket(related, terms.draft, quiet, terms.link_wait)
    except UnreadableError as error:
        return Candidate(f"issue {snapshot.thread.number}", kind or "ticket", NotReviewed("unreadable", str(error)))
    return Candidate(subject.name, subject.kind, subject)
