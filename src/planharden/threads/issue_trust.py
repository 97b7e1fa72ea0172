"""Whether an issue's own text is to be reviewed, and as what."""

from dataclasses import dataclass

from planharden.errors import UnreadableError
from planharden.findings import holds
from planharden.findings.report import NotReviewed
from planharden.ports.github import EditHistory, Thread, ThreadReader
from planharden.reading import plans
from planharden.reading.plans import Candidate
from planharden.reading.related_issues import RelatedIssues, may_label
from planharden.reading.snapshot import ThreadSnapshot
from planharden.reading.wayfinder import assemble_map, assemble_ticket
from planharden.review.request import ReviewRequest, text_digest
from planharden.threads.commands.table import GRAMMAR


@dataclass(frozen=True)
class IssueSubject:
    candidate: Candidate | None = None
    hold: NotReviewed | None = None
    # The digest of the text that someone with permission has stood behind.
    vouched: str = ""


async def issue_subject(
    github: ThreadReader,
    snapshot: ThreadSnapshot,
    request: ReviewRequest,
    vouched: str,
    asked: bool,
    asked_at: str,
    known: bool,
) -> IssueSubject:
    """`asked_at` is the time of a command that asks. `known` means that one is about its earlier review."""
    thread, digest = snapshot.thread, text_digest(snapshot.thread.title, snapshot.thread.body)
    kind = snapshot.config.wayfinder_kind(thread.labels)
    if asked and (kind or thread.body.strip()):
        candidate = await _candidate(github, snapshot, request, quiet=False)
        if asked_at and digest != vouched and await _changed_by_a_stranger(github, thread, asked_at):
            return IssueSubject(candidate, holds.EDITED, vouched)
        return IssueSubject(candidate, None, digest)
    labels = await _labels_that_count(github, snapshot)
    # The operator runs it again, on a text that someone has already asked about.
    resumed = request.rerun and digest == vouched
    if not (labels or known or resumed):
        return IssueSubject(vouched=vouched)
    by_event = request.voucher if request.vouched == digest and request.label in ("", *labels) else ""
    trusted = digest == vouched or await may_label(github, thread.author) or await may_label(github, by_event)
    quiet = not known and bool(labels) and not any(map(snapshot.config.always_answers, labels))
    hold = None if resumed or (labels and trusted) else holds.EDITED
    return IssueSubject(await _candidate(github, snapshot, request, quiet), hold, vouched if hold else digest)


async def _changed_by_a_stranger(github: ThreadReader, thread: Thread, since: str) -> bool:
    """Whoever asked stands behind the text that they saw. Only its author can edit it without permission."""
    if await may_label(github, thread.author):
        return False
    history = (await github.histories([thread.node])).get(thread.node, EditHistory())
    changes = (*history.versions, *await github.retitlings())
    return any(change.at >= since and change.by == thread.author for change in changes)


async def _labels_that_count(github: ThreadReader, snapshot: ThreadSnapshot) -> list[str]:
    """Those that someone with permission set, and not a stranger's issue template."""
    labels = [label for label in snapshot.thread.labels if snapshot.config.asks_for_review(label)]
    labellings = await github.labellings() if labels else {}
    return [label for label in labels if label in labellings and await may_label(github, labellings[label].login)]


async def _candidate(github: ThreadReader, snapshot: ThreadSnapshot, request: ReviewRequest, quiet: bool) -> Candidate:
    kind, related = snapshot.config.wayfinder_kind(snapshot.thread.labels), RelatedIssues(github, snapshot, GRAMMAR)
    if kind is None and not request.draft:
        return plans.issue_body(snapshot)
    try:
        if kind == "map":
            subject = await assemble_map(related)
        else:
            subject = await assemble_ticket(related, request.draft, quiet, request.link_wait)
    except UnreadableError as error:
        return Candidate(f"issue {snapshot.thread.number}", kind or "ticket", NotReviewed("unreadable", str(error)))
    return Candidate(subject.name, subject.kind, subject)
