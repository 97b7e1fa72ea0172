"""Finds what a pull request or issue has to review: its plans, its own text, or a plan pasted into a comment."""

from collections.abc import Sequence
from dataclasses import dataclass

from planharden.findings.report import NotReviewed
from planharden.plan.multi_file import subject_of
from planharden.plan.subject import Subject
from planharden.ports.github import Comment, ThreadReader
from planharden.reading import plans
from planharden.reading.plans import Candidate
from planharden.reading.snapshot import ThreadSnapshot
from planharden.review.request import ReviewRequest
from planharden.state.thread import ThreadState
from planharden.threads.commands.table import commands_in
from planharden.threads.commands.verb import PendingCommand
from planharden.threads.issue_trust import issue_subject


@dataclass(frozen=True)
class Candidates:
    found: Sequence[Candidate]
    # What ThreadState is to remember under these names.
    named: tuple[str, ...]
    vouched: str
    pasted: int
    hold: NotReviewed | None = None


async def find_candidates(
    github: ThreadReader,
    snapshot: ThreadSnapshot,
    state: ThreadState,
    request: ReviewRequest,
    reviews: Sequence[PendingCommand],
    settles: bool,
) -> Candidates:
    """`reviews` are the commands that ask for one; `settles` means that others are about the findings."""
    files, named = [], state.named
    if snapshot.thread.pull or request.asked or settles:
        paths = [*(path for pending in reviews for path in pending.command.paths), *state.named]
        files = await plans.plan_files(github, snapshot, paths)
        named = tuple(sorted({path for path in paths if subject_of(path)[0] in {file.name for file in files}}))
    # `run` and the settling commands are about whatever was reviewed last.
    resuming = all(pending.verb.name == "run" for pending in reviews) and (settles or bool(reviews))
    sources = [pending.comment for pending in reviews if pending.command.pasted]
    if resuming and state.report(plans.PASTED):
        sources += [comment for comment in snapshot.everything_said if comment.id == state.pasted]
    has_other = bool(files or (snapshot.thread.body and not snapshot.thread.pull))
    # On a ticket, the text below the command is its draft resolution.
    pasted = _pasted(sources[-1], has_other) if sources and snapshot.kind != "ticket" else []
    holder = sources[-1].id if pasted else state.pasted
    if snapshot.thread.pull:
        hold = plans.NO_FILE_LIST if snapshot.lacks_files else None
        return Candidates([*files, *pasted], named, state.vouched, holder, hold)
    only_paths = bool(reviews) and all(pending.command.paths for pending in reviews)
    known = resuming and any(report.kind not in ("plan", "pasted") for report in state.reports)
    asked = request.asked and (known or not (pasted or resuming or only_paths))
    asked_at = max((pending.comment.created for pending in reviews), default="")
    own = await issue_subject(github, snapshot, request, state.vouched, asked, asked_at, known)
    return Candidates([*filter(None, [own.candidate]), *files, *pasted], named, own.vouched, holder, own.hold)


def _pasted(comment: Comment, has_other: bool) -> list[Candidate]:
    """A few words below the command are a remark, unless there is nothing else that could be meant."""
    found = [
        plans.of_text("pasted", plans.PASTED, each.pasted)
        for each in commands_in(comment.body, comment.by_mail)
        if each.pasted
    ]
    return [c for c in found if not (has_other and isinstance(c.subject, Subject) and c.subject.is_too_short)]
