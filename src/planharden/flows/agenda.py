"""Works out, from the state of a thread and its unanswered commands, what to review and what to reply."""

from dataclasses import dataclass, field

from planharden.config.commands import VERBS
from planharden.config.options import OPTIONS, Options
from planharden.findings.casefile import Casefile
from planharden.findings.report import Hold
from planharden.flows import holds, subjects
from planharden.flows.bench import Terms
from planharden.flows.commands import Order
from planharden.flows.scene import Scene
from planharden.flows.subjects import Candidate
from planharden.plan.siblings import subject_of
from planharden.plan.subject import Subject
from planharden.ports import ThreadReader
from planharden.render.comments import reply_text


@dataclass
class Agenda:
    orders: list[Order]
    terms: Terms
    named: tuple[str, ...]
    labelled: tuple[int, str]
    candidates: list[Candidate] = field(default_factory=list)
    hold: Hold | None = None
    # By the id of the comment that they answer.
    replies: dict[int, list[str]] = field(default_factory=dict)

    @property
    def asked(self) -> bool:
        return self.terms.asked

    def answer(self, order: Order, template: str, **values: object) -> None:
        self.say(order, reply_text(template, **values))

    def say(self, order: Order, text: str) -> None:
        if text not in self.replies.setdefault(order.comment.id, []):
            self.replies[order.comment.id].append(text)

    def given(self, *verbs: str) -> list[Order]:
        return [order for order in self.orders if order.command.verb.name in verbs and not order.command.error]


async def draw_up(github: ThreadReader, scene: Scene, casefile: Casefile, orders: list[Order], given: Terms) -> Agenda:
    """`given` are the terms of the command line, or of an event."""
    reviews = [order for order in orders if order.command.verb.reviews and not order.command.error]
    asked = given.asked
    if casefile.awaiting and not asked:
        given = Terms(options=casefile.awaiting)
    agenda = Agenda(orders, _terms(reviews, casefile) if reviews else given, casefile.named, casefile.labelled)
    for order in orders:
        if order.command.error:
            agenda.answer(order, "error", message=order.command.error)
        elif order.command.verb.name == "help":
            agenda.answer(order, "help", verbs=VERBS.values(), options=OPTIONS.values())
    if not (scene.thread.is_open or agenda.asked):
        return agenda

    if scene.thread.pull or agenda.asked:
        named = [*(path for order in reviews for path in order.command.paths), *casefile.named]
        agenda.candidates = await subjects.plan_files(github, scene, named)
        found = {candidate.name for candidate in agenda.candidates}
        agenda.named = tuple(sorted({path for path in named if subject_of(path)[0] in found}))
    pasted = _pasted_plan(reviews, has_other=bool(agenda.candidates or (scene.thread.body and not scene.thread.pull)))
    if not scene.thread.pull:
        bare = asked or (not pasted and any(not order.command.paths for order in reviews))
        await _add_issue_body(github, scene, agenda, bare)
    agenda.candidates += pasted
    if agenda.candidates:
        agenda.hold = await holds.hold_for(github, scene, agenda.asked) or agenda.hold
    for order in reviews:
        missing = [path for path in order.command.paths if path not in agenda.named]
        if missing or not agenda.candidates:
            agenda.answer(order, "no_plan", missing=missing, thread=scene.thread)
    return agenda


def _terms(reviews: list[Order], casefile: Casefile) -> Terms:
    """Where commands have piled up, the last one's options hold. `run` takes those of the panel that it starts."""
    options = [order.command.options for order in reviews if order.command.verb.name != "run"]
    confirmed = reviews[-1].command.verb.name == "run"
    return Terms(options=(options or [casefile.awaiting or Options()])[-1], asked=True, confirmed=confirmed)


def _pasted_plan(reviews: list[Order], has_other: bool) -> list[Candidate]:
    """A few words below the command are a remark, unless there is nothing else that could be meant."""
    texts = [order.command.pasted for order in reviews if order.command.pasted][-1:]
    pasted = [subjects.of_text("pasted", subjects.PASTED, text) for text in texts]
    return [c for c in pasted if not (has_other and isinstance(c.subject, Subject) and c.subject.is_too_short)]


async def _add_issue_body(github: ThreadReader, scene: Scene, agenda: Agenda, asked: bool) -> None:
    """A label counts from someone who may set one, not from a stranger's issue template, and for that text."""
    body = subjects.issue_body(scene)
    if asked and scene.thread.body.strip():
        agenda.candidates.insert(0, body)
        return
    labels = [label for label in scene.thread.labels if scene.config.asks_for_review(label)]
    events = [
        labelling.event
        for label, labelling in (await github.labellings() if labels else {}).items()
        if label in labels and (labelling.by_bot or await github.permission(labelling.login) in ("triage", "write"))
    ]
    if not events:
        return
    agenda.candidates.insert(0, body)
    digest = body.subject.digest if isinstance(body.subject, Subject) else ""
    if max(events) != agenda.labelled[0]:
        agenda.labelled = (max(events), digest)
    elif digest != agenda.labelled[1] and await github.permission(scene.thread.author) not in ("triage", "write"):
        agenda.hold = holds.EDITED
