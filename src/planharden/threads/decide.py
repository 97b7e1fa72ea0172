"""Works out, from the state of a thread and its unanswered commands, what to review and what holds it back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from planharden.errors import InputError
from planharden.findings import holds
from planharden.findings.report import NotReviewed
from planharden.plan.plan_line import PlanLine
from planharden.plan.subject import Subject
from planharden.ports.github import Comment, ThreadReader
from planharden.reading.plans import Candidate
from planharden.reading.snapshot import ThreadSnapshot
from planharden.render.comments import reply_text
from planharden.review.request import ReviewRequest, locks_after
from planharden.review.standing import is_current
from planharden.state.thread import ThreadState
from planharden.text.strings import counted
from planharden.threads.candidates import Candidates, find_candidates
from planharden.threads.commands.verb import CommandReplies, PendingCommand
from planharden.verify import which_plans


@dataclass(frozen=True, kw_only=True)
class Work:
    """What one update must do."""

    request: ReviewRequest
    commands: Sequence[PendingCommand]
    candidates: Candidates
    # The plans that the pull request is to be compared with, each with the comment that has just named it.
    plan_lines: Mapping[PlanLine, Comment | None]
    hold: NotReviewed | None = None
    # False for a closed thread that nobody asked about, whose summary and check are left alone.
    active: bool
    # The stored reports are of these texts, this base and this configuration.
    is_reviewed: bool = False
    # False where they are, and nothing is waiting that needs a review.
    reviews: bool = False
    # Whether to go on from the review to the loop, and whether a command asks for the comparison.
    loops: bool
    verifies: bool
    # To the commands that cannot be carried out as they were written.
    replies: CommandReplies

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        return {c.name: c.subject for c in self.candidates.found if isinstance(c.subject, Subject)}

    @property
    def has_subject(self) -> bool:
        return bool(self.candidates.found or self.plan_lines)

    @property
    def held_for(self) -> str:
        return self.hold.reason if self.hold else ""

    @property
    def shows_progress(self) -> bool:
        """Whether the check run is to say that a review is under way."""
        is_about_the_commit = bool(self.plan_lines) or any(each.kind == "plan" for each in self.candidates.found)
        return is_about_the_commit and not self.hold

    @property
    def may_change_the_verdict(self) -> bool:
        request = self.request
        is_asked = request.asked or request.rerun or request.reconfigured == "critics" or self.verifies
        return not request.recheck and (is_asked or not self.is_reviewed)

    def label(self, candidate: Candidate) -> str:
        return f"{candidate.name}: " if len(self.candidates.found) > 1 else ""


async def decide(
    github: ThreadReader,
    snapshot: ThreadSnapshot,
    state: ThreadState,
    commands: Sequence[PendingCommand],
    given: ReviewRequest,
) -> Work:
    """`given` is the request of the command line, or of an event."""
    thread = snapshot.thread
    if given.draft and snapshot.kind in ("pull", "map"):
        raise InputError(f"{thread.name} is not a ticket, so it takes no draft.")
    valid = [pending for pending in commands if not pending.command.error]
    reviews = [pending for pending in valid if pending.verb.needs == "review"]
    request = replace(
        _request(reviews, state, given), has_commands=bool(commands) or given.thread_resolved or given.has_commands
    )
    settles = request.thread_resolved or any(pending.verb.needs == "findings" for pending in valid)
    comparisons = [pending for pending in valid if pending.verb.needs == "comparison"]
    plan_lines, refused = _plan_lines(snapshot, state, comparisons)
    verifies = len(refused) < len(comparisons)
    active = thread.is_open or request.asked or settles or verifies or request.recheck

    candidates = Candidates((), state.named, state.vouched, state.pasted)
    if active or (snapshot.kind == "ticket" and not thread.abandoned):
        candidates = await find_candidates(github, snapshot, state, request, reviews, settles)
    if active and plan_lines:
        rest = [
            c for c in candidates.found if c.name in candidates.named or not which_plans.only_ticked(snapshot, c.name)
        ]
        candidates = replace(candidates, found=rest)
    verbs = {pending.verb.name for pending in reviews}
    errors = [*((p.comment, p.command.error) for p in commands if p.command.error), *refused]
    work = Work(
        request=request,
        commands=commands,
        candidates=candidates,
        plan_lines=plan_lines if active else {},
        active=active,
        loops="" in verbs or (state.awaiting_loop and "review" not in verbs),
        verifies=verifies,
        replies=tuple((comment, reply_text("error", message=message)) for comment, message in errors),
    )
    # A closed ticket is reviewed if it closed with a resolution.
    active |= any(subject.wayfinder.has_resolution for subject in work.subjects.values())
    hold = None
    if work.has_subject:
        # The Re-run button vouches for no diff.
        resumed = request.rerun and not work.plan_lines and _critics_were_called(state, work)
        hold = await _hold(github, snapshot, request.asked or verifies, state.auto_rounds, resumed)
        if not (hold or given.asked) and await _was_pushed_to_since(github, snapshot, [*reviews, *comparisons]):
            hold = holds.PUSHED
        hold = hold or candidates.hold
    if not (hold and hold.reason in ("skipped", "config")):
        # Where nothing can be posted, no critic is paid.
        hold = holds.BARRED.get(thread.barrier, hold)
    is_light = request.has_commands or request.reconfigured == "config"
    only_commands = is_light and not (request.asked or verifies or request.rerun)
    work = replace(work, active=active, hold=hold, is_reviewed=_is_reviewed(snapshot, state, work))
    return replace(work, reviews=active and not (only_commands and work.is_reviewed))


def has_same_texts(state: ThreadState, work: Work) -> bool:
    digests = {report.subject: report.digest for report in state.reports}
    return all(digests.get(name) == subject.digest for name, subject in work.subjects.items())


def _is_reviewed(snapshot: ThreadSnapshot, state: ThreadState, work: Work) -> bool:
    names = {candidate.name for candidate in work.candidates.found}
    of_commit = [r for r in state.reports if r.is_about_the_commit] if snapshot.thread.pull else []
    return (
        is_current(state, snapshot)
        and has_same_texts(state, work)
        and names <= {report.subject for report in state.reports}
        and all(r.revision == snapshot.head and (r.comparison or r.subject in names) for r in of_commit)
        and {r.comparison.claim for r in of_commit if r.comparison} == set(work.plan_lines)
        and (state.problems is not None or not names)
    )


def _plan_lines(
    snapshot: ThreadSnapshot, state: ThreadState, commands: Sequence[PendingCommand]
) -> tuple[dict[PlanLine, Comment | None], list[tuple[Comment, str]]]:
    """Of two lines about one plan the first holds, so the newest leads. Also gives why a command is refused."""
    lines: dict[PlanLine, Comment | None] = dict.fromkeys(which_plans.standing_plan_lines(snapshot, state))
    refused = []
    for pending in commands:
        try:
            if line := which_plans.commanded_plan_line(snapshot, pending.command.text, list(lines)):
                lines = {line: pending.comment} | {other: by for other, by in lines.items() if other != line}
        except InputError as error:
            refused.append((pending.comment, str(error)))
    return lines, refused


def _critics_were_called(state: ThreadState, work: Work) -> bool:
    """On these very texts, with a failure. The button may belong to an older commit, so it vouches for no new text."""
    reports = [(state.report(name), subject) for name, subject in work.subjects.items()]
    called = [r for r, subject in reports if r and r.digest == subject.digest and r.held_for in (None, "too-short")]
    return len(called) == len(reports) and any(report.failures for report in called)


def _request(reviews: Sequence[PendingCommand], state: ThreadState, given: ReviewRequest) -> ReviewRequest:
    """Where commands have piled up, the last one's options hold. `run` takes those of the panel that it starts."""
    waiting = [] if given.asked or not state.awaiting else [state.awaiting]
    options = [given.options, *waiting, *(p.command.options for p in reviews if p.verb.name != "run")][-1]
    fresh = [pending.comment.key for pending in reviews if pending.command.options.fresh]
    return replace(
        given,
        options=options,
        asked=given.asked or bool(reviews),
        confirmed=given.confirmed or any(pending.verb.name == "run" for pending in reviews),
        locks=locks_after(state.locks, tuple(lock for pending in reviews for lock in pending.command.options.locks)),
        # The comment's key, so that a job which runs again finds the replies that it has paid for.
        generation=[given.generation or state.generation, *fresh][-1],
    )


async def _was_pushed_to_since(
    github: ThreadReader, snapshot: ThreadSnapshot, commands: Sequence[PendingCommand]
) -> bool:
    """A maintainer's word on a stranger's fork covers the commit that they saw, and no later one."""
    pull, times = snapshot.thread.pull, [pending.comment.created for pending in commands]
    if not (pull and pull.fork and times):
        return False
    # Asked again, as the snapshot's files were listed after its head was read.
    now = (await github.thread()).pull or pull
    if now.head == pull.head and now.pushed_at <= max(times):
        return False
    return not now.head_owner or await github.permission(now.head_owner) != "write"


async def _hold(
    github: ThreadReader, snapshot: ThreadSnapshot, asked: bool, auto_rounds: int, resumed: bool
) -> NotReviewed | None:
    """`asked` means that someone with write permission asked for this review; `resumed`, for the rest of it."""
    pull = snapshot.thread.pull
    if snapshot.problems:
        return holds.BAD_CONFIG
    if asked:
        return None
    if label := snapshot.thread.skip_label:
        set_by = (await github.labellings()).get(label)
        if set_by and await github.permission(set_by.login) == "write":
            message = f"`{set_by.login}` skipped this review with the label `{label}`. Remove it to get one."
            return NotReviewed("skipped", message)
    if resumed:
        return None
    if pull and pull.draft and not snapshot.config.drafts:
        return holds.DRAFT
    if pull and pull.fork:
        return holds.FORK
    # A map changes with every decision for as long as it lives, so its rounds are no sign of a review that never ends.
    if auto_rounds >= snapshot.config.max_auto_rounds and snapshot.kind != "map":
        rounds = counted(snapshot.config.max_auto_rounds, "automatic round")
        return NotReviewed(
            "paused", f"Reviews are paused after {rounds}. Comment `/harden` to review this text and go on."
        )
    return None
