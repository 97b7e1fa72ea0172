"""Works out, from the state of a thread and its unanswered commands, what to review and what to reply."""

from dataclasses import dataclass, field

from planharden.config.commands import VERBS
from planharden.findings.casefile import Casefile
from planharden.flows import subjects
from planharden.flows.commands import Order
from planharden.flows.scene import Scene
from planharden.flows.subjects import Candidate
from planharden.ports import ThreadReader
from planharden.render.comments import reply_text


@dataclass
class Agenda:
    # Someone with write permission asked for this review.
    asked: bool
    candidates: list[Candidate] = field(default_factory=list)
    named: tuple[str, ...] = ()
    # By the id of the comment that they answer.
    replies: dict[int, list[str]] = field(default_factory=dict)

    def answer(self, order: Order, template: str, **values: object) -> None:
        text = reply_text(template, **values)
        if text not in self.replies.setdefault(order.comment.id, []):
            self.replies[order.comment.id].append(text)


async def draw_up(github: ThreadReader, scene: Scene, casefile: Casefile, orders: list[Order], asked: bool) -> Agenda:
    reviews = [order for order in orders if order.command.verb.reviews and not order.command.error]
    agenda = Agenda(asked or bool(reviews))
    for order in orders:
        if order.command.error:
            agenda.answer(order, "error", message=order.command.error)
        elif order.command.verb.name == "help":
            agenda.answer(order, "help", verbs=VERBS.values())
    if not (scene.thread.is_open or agenda.asked):
        return agenda

    named = [*(path for order in reviews for path in order.command.paths), *casefile.named]
    if scene.thread.pull or agenda.asked:
        agenda.candidates = await subjects.plan_files(github, scene, named)
    found = {candidate.name for candidate in agenda.candidates}
    agenda.named = tuple(sorted(found.intersection(named)))
    if pasted := next((order.command.pasted for order in reversed(reviews) if order.command.pasted), ""):
        agenda.candidates.append(subjects.candidate("pasted", subjects.PASTED, pasted.encode()))
    if _wants_body(scene, reviews, asked):
        agenda.candidates.insert(0, subjects.issue_body(scene))

    for order in reviews:
        missing = [path for path in order.command.paths if path not in found]
        if missing or not agenda.candidates:
            agenda.answer(order, "no_plan", missing=missing, thread=scene.thread)
    return agenda


def _wants_body(scene: Scene, reviews: list[Order], asked: bool) -> bool:
    if scene.thread.pull:
        return False
    bare = asked or any(not order.command.paths and not order.command.pasted for order in reviews)
    labelled = any(map(scene.setup.config.asks_for_review, scene.thread.labels))
    return labelled or (bare and bool(scene.thread.body.strip()))
