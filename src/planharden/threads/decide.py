"""Works out, from the state of a thread and its unanswered commands, what to review and what to reply."""

from dataclasses import dataclass, field, replace

from planharden.config.commands import VERBS, parse_commands
from planharden.config.options import OPTIONS
from planharden.config.repository import SKIP_LABEL
from planharden.errors import InputError
from planharden.findings import holds
from planharden.findings.report import NotReviewed
from planharden.plan.multi_file import subject_of
from planharden.plan.plan_line import PlanLine
from planharden.plan.subject import Subject
from planharden.ports.github import Comment, ThreadReader
from planharden.reading import plans
from planharden.reading.plans import Candidate
from planharden.reading.snapshot import ThreadSnapshot
from planharden.render.comments import reply_text
from planharden.review.request import ReviewRequest, locks_after
from planharden.state.thread import ThreadState
from planharden.text.strings import counted
from planharden.threads.commands.pending import PendingCommand
from planharden.threads.issue_trust import issue_subject
from planharden.verify import which_plans

_SETTLING = ("accept", "answer", "dismiss", "skip", "apply", "next")


@dataclass
class Work:
    orders: list[PendingCommand]
    terms: ReviewRequest
    # Whether to go on from the review to the loop.
    loops: bool
    named: tuple[str, ...]
    vouched: str
    pasted: int
    candidates: list[Candidate] = field(default_factory=list)
    # The plans that the pull request is to be compared with, and the commands that have just named some.
    claims: list[PlanLine] = field(default_factory=list)
    claimed_by: dict[PlanLine, PendingCommand] = field(default_factory=dict)
    hold: NotReviewed | None = None
    # False for a closed thread that nobody asked about.
    active: bool = True
    replies: dict[Comment, list[str]] = field(default_factory=dict)

    @property
    def asked(self) -> bool:
        return self.terms.asked

    @property
    def settles(self) -> bool:
        return bool(self.given(*_SETTLING)) or self.terms.thread_resolved

    @property
    def subjects(self) -> dict[str, Subject]:
        return {c.name: c.subject for c in self.candidates if isinstance(c.subject, Subject)}

    @property
    def is_about_the_commit(self) -> bool:
        return bool(self.claims) or any(candidate.kind == "plan" for candidate in self.candidates)

    @property
    def is_quiet(self) -> bool:
        return bool(self.subjects) and all(subject.wayfinder.quiet for subject in self.subjects.values())

    def label(self, candidate: Candidate) -> str:
        return f"{candidate.name}: " if len(self.candidates) > 1 else ""

    def answer(self, order: PendingCommand, template: str, **values: object) -> None:
        self.say(order, reply_text(template, **values))

    def say(self, order: PendingCommand, text: str) -> None:
        if text not in self.replies.setdefault(order.comment, []):
            self.replies[order.comment].append(text)

    def given(self, *verbs: str) -> list[PendingCommand]:
        return [order for order in self.orders if order.command.verb.name in verbs and not order.command.error]


async def decide(
    github: ThreadReader,
    snapshot: ThreadSnapshot,
    state: ThreadState,
    orders: list[PendingCommand],
    given: ReviewRequest,
) -> Work:
    """`given` are the terms of the command line, or of an event."""
    if given.draft and (snapshot.thread.pull or snapshot.config.wayfinder_kind(snapshot.thread.labels) == "map"):
        raise InputError(
            f"{snapshot.thread.repository}#{snapshot.thread.number} is not a ticket, so it takes no draft."
        )
    reviews = [order for order in orders if order.command.verb.reviews and not order.command.error]
    verbs = {order.command.verb.name for order in reviews}
    loops = "" in verbs or (state.awaiting_loop and "review" not in verbs)
    terms = _terms(orders, reviews, state, given)
    work = Work(orders, terms, loops, state.named, state.vouched, state.pasted)
    for order in orders:
        if order.command.error:
            work.answer(order, "error", message=order.command.error)
        elif order.command.verb.name == "help":
            work.answer(order, "help", verbs=VERBS.values(), options=OPTIONS.values())
    verifies = _add_claims(snapshot, state, work)
    work.active = snapshot.thread.is_open or work.asked or work.settles or terms.recheck
    work.active |= verifies
    work.claims = work.claims if work.active else []
    if work.active or (_is_ticket(snapshot) and not snapshot.thread.abandoned):
        await _add_candidates(github, snapshot, state, work, reviews)
    # A closed ticket is reviewed if it closed with a resolution.
    work.active |= any(subject.wayfinder.has_resolution for subject in work.subjects.values())
    if work.claims:
        ticked = [c for c in work.candidates if c.name not in work.named and which_plans.only_ticked(snapshot, c.name)]
        work.candidates = [candidate for candidate in work.candidates if candidate not in ticked]
    if work.candidates or work.claims:
        # The Re-run button vouches for no diff.
        resumed = terms.rerun and not work.claims and _critics_were_called(state, work)
        asked = work.asked or verifies
        work.hold = await hold_for(github, snapshot, asked, state.auto_rounds, resumed) or work.hold
    for order in reviews:
        missing = [path for path in order.command.paths if path not in work.named]
        if missing or not (work.candidates or work.claims):
            work.answer(order, "no_plan", missing=missing, thread=snapshot.thread)
    return work


def _add_claims(snapshot: ThreadSnapshot, state: ThreadState, work: Work) -> bool:
    """Whether a command asks for the comparison. Of two claims on one plan the first holds, so the newest leads."""
    work.claims, asked = which_plans.standing_plan_lines(snapshot, state), False
    for order in work.given("verify"):
        try:
            if claim := which_plans.commanded_plan_line(snapshot, order.command.text, work.claims):
                work.claims.insert(0, claim)
                work.claimed_by[claim] = order
            asked = True
        except InputError as error:
            work.answer(order, "error", message=str(error))
    return asked


def _critics_were_called(state: ThreadState, work: Work) -> bool:
    """On these very texts, with a failure. The button may belong to an older commit, so it vouches for no new text."""
    reports = [(state.report(name), subject) for name, subject in work.subjects.items()]
    called = [r for r, subject in reports if r and r.digest == subject.digest and r.hold in (None, holds.TOO_SHORT)]
    return len(called) == len(reports) and any(report.failures for report in called)


def _is_ticket(snapshot: ThreadSnapshot) -> bool:
    return not snapshot.thread.pull and snapshot.config.wayfinder_kind(snapshot.thread.labels) == "ticket"


def _terms(
    orders: list[PendingCommand], reviews: list[PendingCommand], state: ThreadState, given: ReviewRequest
) -> ReviewRequest:
    """Where commands have piled up, the last one's options hold. `run` takes those of the panel that it starts."""
    waiting = [] if given.asked or not state.awaiting else [state.awaiting]
    options = [given.options, *waiting, *(o.command.options for o in reviews if o.command.verb.name != "run")][-1]
    fresh = [order.comment.id for order in reviews if order.command.options.fresh]
    return replace(
        given,
        options=options,
        asked=given.asked or bool(reviews),
        confirmed=given.confirmed or any(order.command.verb.name == "run" for order in reviews),
        settling=bool(orders) or given.thread_resolved,
        locks=locks_after(state.locks, tuple(lock for order in reviews for lock in order.command.options.locks)),
        # The comment's id, so that a job which runs again finds the replies that it has paid for.
        generation=[given.generation or state.generation, *fresh][-1],
    )


async def _add_candidates(
    github: ThreadReader, snapshot: ThreadSnapshot, state: ThreadState, work: Work, reviews: list[PendingCommand]
) -> None:
    if snapshot.thread.pull or work.asked or work.settles:
        named = [*(path for order in reviews for path in order.command.paths), *state.named]
        work.candidates = await plans.plan_files(github, snapshot, named)
        found = {candidate.name for candidate in work.candidates}
        work.named = tuple(sorted({path for path in named if subject_of(path)[0] in found}))
    # `run` and the settling commands are about whatever was reviewed last.
    resuming = not work.given("", "review") and (work.settles or bool(reviews))
    pasted = _pasted_plan(snapshot, work, reviews, resuming and state.report(plans.PASTED) is not None)
    # On a ticket, the text below the command is its draft resolution.
    pasted = [] if _is_ticket(snapshot) else pasted
    if not snapshot.thread.pull:
        bare = work.asked and not (pasted or resuming) and not (reviews and all(o.command.paths for o in reviews))
        known = resuming and any(report.kind not in ("plan", "pasted") for report in state.reports)
        found_own = await issue_subject(
            github, snapshot, work.terms, state.vouched, bare or (known and work.asked), known
        )
        work.candidates[:0] = filter(None, [found_own.candidate])
        work.hold, work.vouched = found_own.hold, found_own.vouched
    work.candidates += pasted


def _pasted_plan(
    snapshot: ThreadSnapshot, work: Work, reviews: list[PendingCommand], resuming: bool
) -> list[Candidate]:
    """A few words below the command are a remark, unless there is nothing else that could be meant."""
    sources = [order.comment for order in reviews if order.command.pasted]
    sources += [comment for comment in snapshot.comments + snapshot.inline if resuming and comment.id == work.pasted]
    texts = [command.pasted for comment in sources[-1:] for command in parse_commands(comment.body) if command.pasted]
    has_other = bool(work.candidates or (snapshot.thread.body and not snapshot.thread.pull))
    pasted = [plans.of_text("pasted", plans.PASTED, text) for text in texts]
    pasted = [c for c in pasted if not (has_other and isinstance(c.subject, Subject) and c.subject.is_too_short)]
    work.pasted = sources[-1].id if pasted else work.pasted
    return pasted


async def hold_for(
    github: ThreadReader, snapshot: ThreadSnapshot, asked: bool, auto_rounds: int, resumed: bool
) -> NotReviewed | None:
    """`asked` means that someone with write permission asked for this review; `resumed`, for the rest of it."""
    pull = snapshot.thread.pull
    if snapshot.problems:
        return holds.BAD_CONFIG
    if asked:
        return None
    if label := next((label for label in snapshot.thread.labels if label.casefold() == SKIP_LABEL), None):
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
    is_map = not pull and snapshot.config.wayfinder_kind(snapshot.thread.labels) == "map"
    if auto_rounds >= snapshot.config.max_auto_rounds and not is_map:
        rounds = counted(snapshot.config.max_auto_rounds, "automatic round")
        return NotReviewed(
            "paused", f"Reviews are paused after {rounds}. Comment `/harden` to review this text and go on."
        )
    return None
