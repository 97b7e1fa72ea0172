"""Works out, from the state of a thread and its unanswered commands, what to review and what to reply."""

from dataclasses import dataclass, field, replace

from planharden.config.commands import VERBS, parse_commands
from planharden.config.options import OPTIONS
from planharden.config.repository import SKIP_LABEL
from planharden.errors import InputError
from planharden.findings import holds
from planharden.findings.report import Hold
from planharden.plan.multi_file import subject_of
from planharden.plan.plan_line import Claim
from planharden.plan.subject import Subject
from planharden.ports.github import Comment, ThreadReader
from planharden.reading import plans
from planharden.reading.plans import Candidate
from planharden.reading.snapshot import Scene
from planharden.render.comments import reply_text
from planharden.review.request import Terms, locks_after
from planharden.state.thread import Casefile
from planharden.text.strings import counted
from planharden.threads.commands.pending import Order
from planharden.threads.issue_trust import issue_subject
from planharden.verify import which_plans

_SETTLING = ("accept", "answer", "dismiss", "skip", "apply", "next")


@dataclass
class Agenda:
    orders: list[Order]
    terms: Terms
    # Whether to go on from the review to the loop.
    loops: bool
    named: tuple[str, ...]
    vouched: str
    pasted: int
    candidates: list[Candidate] = field(default_factory=list)
    # The plans that the pull request is to be compared with, and the commands that have just named some.
    claims: list[Claim] = field(default_factory=list)
    claimed_by: dict[Claim, Order] = field(default_factory=dict)
    hold: Hold | None = None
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
        return bool(self.subjects) and all(subject.setting.quiet for subject in self.subjects.values())

    def label(self, candidate: Candidate) -> str:
        return f"{candidate.name}: " if len(self.candidates) > 1 else ""

    def answer(self, order: Order, template: str, **values: object) -> None:
        self.say(order, reply_text(template, **values))

    def say(self, order: Order, text: str) -> None:
        if text not in self.replies.setdefault(order.comment, []):
            self.replies[order.comment].append(text)

    def given(self, *verbs: str) -> list[Order]:
        return [order for order in self.orders if order.command.verb.name in verbs and not order.command.error]


async def draw_up(github: ThreadReader, scene: Scene, casefile: Casefile, orders: list[Order], given: Terms) -> Agenda:
    """`given` are the terms of the command line, or of an event."""
    if given.draft and (scene.thread.pull or scene.config.wayfinder_kind(scene.thread.labels) == "map"):
        raise InputError(f"{scene.thread.repository}#{scene.thread.number} is not a ticket, so it takes no draft.")
    reviews = [order for order in orders if order.command.verb.reviews and not order.command.error]
    verbs = {order.command.verb.name for order in reviews}
    loops = "" in verbs or (casefile.awaiting_loop and "review" not in verbs)
    terms = _terms(orders, reviews, casefile, given)
    agenda = Agenda(orders, terms, loops, casefile.named, casefile.vouched, casefile.pasted)
    for order in orders:
        if order.command.error:
            agenda.answer(order, "error", message=order.command.error)
        elif order.command.verb.name == "help":
            agenda.answer(order, "help", verbs=VERBS.values(), options=OPTIONS.values())
    verifies = _add_claims(scene, casefile, agenda)
    agenda.active = scene.thread.is_open or agenda.asked or agenda.settles or terms.recheck
    agenda.active |= verifies
    agenda.claims = agenda.claims if agenda.active else []
    if agenda.active or (_is_ticket(scene) and not scene.thread.abandoned):
        await _add_candidates(github, scene, casefile, agenda, reviews)
    # A closed ticket is reviewed if it closed with a resolution.
    agenda.active |= any(subject.setting.has_resolution for subject in agenda.subjects.values())
    if agenda.claims:
        ticked = [c for c in agenda.candidates if c.name not in agenda.named and which_plans.only_ticked(scene, c.name)]
        agenda.candidates = [candidate for candidate in agenda.candidates if candidate not in ticked]
    if agenda.candidates or agenda.claims:
        # The Re-run button vouches for no diff.
        resumed = terms.rerun and not agenda.claims and _critics_were_called(casefile, agenda)
        asked = agenda.asked or verifies
        agenda.hold = await hold_for(github, scene, asked, casefile.auto_rounds, resumed) or agenda.hold
    for order in reviews:
        missing = [path for path in order.command.paths if path not in agenda.named]
        if missing or not (agenda.candidates or agenda.claims):
            agenda.answer(order, "no_plan", missing=missing, thread=scene.thread)
    return agenda


def _add_claims(scene: Scene, casefile: Casefile, agenda: Agenda) -> bool:
    """Whether a command asks for the comparison. Of two claims on one plan the first holds, so the newest leads."""
    agenda.claims, asked = which_plans.standing_claims(scene, casefile), False
    for order in agenda.given("verify"):
        try:
            if claim := which_plans.commanded_claim(scene, order.command.text, agenda.claims):
                agenda.claims.insert(0, claim)
                agenda.claimed_by[claim] = order
            asked = True
        except InputError as error:
            agenda.answer(order, "error", message=str(error))
    return asked


def _critics_were_called(casefile: Casefile, agenda: Agenda) -> bool:
    """On these very texts, with a failure. The button may belong to an older commit, so it vouches for no new text."""
    reports = [(casefile.report(name), subject) for name, subject in agenda.subjects.items()]
    called = [r for r, subject in reports if r and r.digest == subject.digest and r.hold in (None, holds.TOO_SHORT)]
    return len(called) == len(reports) and any(report.failures for report in called)


def _is_ticket(scene: Scene) -> bool:
    return not scene.thread.pull and scene.config.wayfinder_kind(scene.thread.labels) == "ticket"


def _terms(orders: list[Order], reviews: list[Order], casefile: Casefile, given: Terms) -> Terms:
    """Where commands have piled up, the last one's options hold. `run` takes those of the panel that it starts."""
    waiting = [] if given.asked or not casefile.awaiting else [casefile.awaiting]
    options = [given.options, *waiting, *(o.command.options for o in reviews if o.command.verb.name != "run")][-1]
    fresh = [order.comment.id for order in reviews if order.command.options.fresh]
    return replace(
        given,
        options=options,
        asked=given.asked or bool(reviews),
        confirmed=given.confirmed or any(order.command.verb.name == "run" for order in reviews),
        settling=bool(orders) or given.thread_resolved,
        locks=locks_after(casefile.locks, tuple(lock for order in reviews for lock in order.command.options.locks)),
        # The comment's id, so that a job which runs again finds the replies that it has paid for.
        generation=[given.generation or casefile.generation, *fresh][-1],
    )


async def _add_candidates(
    github: ThreadReader, scene: Scene, casefile: Casefile, agenda: Agenda, reviews: list[Order]
) -> None:
    if scene.thread.pull or agenda.asked or agenda.settles:
        named = [*(path for order in reviews for path in order.command.paths), *casefile.named]
        agenda.candidates = await plans.plan_files(github, scene, named)
        found = {candidate.name for candidate in agenda.candidates}
        agenda.named = tuple(sorted({path for path in named if subject_of(path)[0] in found}))
    # `run` and the settling commands are about whatever was reviewed last.
    resuming = not agenda.given("", "review") and (agenda.settles or bool(reviews))
    pasted = _pasted_plan(scene, agenda, reviews, resuming and casefile.report(plans.PASTED) is not None)
    # On a ticket, the text below the command is its draft resolution.
    pasted = [] if _is_ticket(scene) else pasted
    if not scene.thread.pull:
        bare = agenda.asked and not (pasted or resuming) and not (reviews and all(o.command.paths for o in reviews))
        known = resuming and any(report.kind not in ("plan", "pasted") for report in casefile.reports)
        found_own = await issue_subject(
            github, scene, agenda.terms, casefile.vouched, bare or (known and agenda.asked), known
        )
        agenda.candidates[:0] = filter(None, [found_own.candidate])
        agenda.hold, agenda.vouched = found_own.hold, found_own.vouched
    agenda.candidates += pasted


def _pasted_plan(scene: Scene, agenda: Agenda, reviews: list[Order], resuming: bool) -> list[Candidate]:
    """A few words below the command are a remark, unless there is nothing else that could be meant."""
    sources = [order.comment for order in reviews if order.command.pasted]
    sources += [comment for comment in scene.comments + scene.inline if resuming and comment.id == agenda.pasted]
    texts = [command.pasted for comment in sources[-1:] for command in parse_commands(comment.body) if command.pasted]
    has_other = bool(agenda.candidates or (scene.thread.body and not scene.thread.pull))
    pasted = [plans.of_text("pasted", plans.PASTED, text) for text in texts]
    pasted = [c for c in pasted if not (has_other and isinstance(c.subject, Subject) and c.subject.is_too_short)]
    agenda.pasted = sources[-1].id if pasted else agenda.pasted
    return pasted


async def hold_for(github: ThreadReader, scene: Scene, asked: bool, auto_rounds: int, resumed: bool) -> Hold | None:
    """`asked` means that someone with write permission asked for this review; `resumed`, for the rest of it."""
    pull = scene.thread.pull
    if scene.problems:
        return holds.BAD_CONFIG
    if asked:
        return None
    if label := next((label for label in scene.thread.labels if label.casefold() == SKIP_LABEL), None):
        set_by = (await github.labellings()).get(label)
        if set_by and await github.permission(set_by.login) == "write":
            message = f"`{set_by.login}` skipped this review with the label `{label}`. Remove it to get one."
            return Hold("skipped", message)
    if resumed:
        return None
    if pull and pull.draft and not scene.config.drafts:
        return holds.DRAFT
    if pull and pull.fork:
        return holds.FORK
    # A map changes with every decision for as long as it lives, so its rounds are no sign of a review that never ends.
    is_map = not pull and scene.config.wayfinder_kind(scene.thread.labels) == "map"
    if auto_rounds >= scene.config.max_auto_rounds and not is_map:
        rounds = counted(scene.config.max_auto_rounds, "automatic round")
        return Hold("paused", f"Reviews are paused after {rounds}. Comment `/harden` to review this text and go on.")
    return None
