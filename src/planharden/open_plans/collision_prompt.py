"""The question whether two plans collide, and the check of its answer."""

from collections.abc import Sequence

from planharden.findings.finding import Evidence
from planharden.findings.from_critics.schema import Flag, ModelAnswer, Text
from planharden.findings.from_critics.validate import tidy
from planharden.panel.prompts import as_data, render_prompt
from planharden.plan.subject import Subject
from planharden.ports.model import Request
from planharden.state.plans import Collision, Touch
from planharden.text.strings import shorten

_SHOWN = 24_000


class CollisionRuling(ModelAnswer):
    # The title is part of the key of stored replies.
    model_config = {"title": "Ruling"}

    collide: Flag
    first_quote: Text = ""
    second_quote: Text = ""
    why: Text = ""
    remedy: Text = ""


def collision_request(plans: Sequence[Subject], shared: Sequence[Touch], language: str, model: str) -> Request:
    first, second = (as_data(_passages(plan, shared), "plan") for plan in plans)
    return Request(
        model=model,
        system=render_prompt("collision_system", language=language),
        shared=f"# The first plan\n\n{first}\n\n# The second plan\n\n{second}",
        instruction="Both touch:\n" + as_data("\n".join(f"{touch.kind} {touch.name}" for touch in shared), "shared"),
        schema=CollisionRuling.model_json_schema(),
    )


def verified(ruling: CollisionRuling, plans: Sequence[Subject]) -> Collision:
    """No collision unless each quote is in its plan."""
    sides = [
        next((Evidence(d.path, shorten(quote, 400), lines[0]) for d in plan.documents for lines in d.find(quote)), None)
        for plan, quote in zip(plans, (ruling.first_quote, ruling.second_quote), strict=True)
    ]
    if not (ruling.collide and ruling.why.strip() and all(sides)):
        return Collision()
    return Collision(tidy(ruling.why, 800), tidy(ruling.remedy, 400), tuple(filter(None, sides)))


def _passages(plan: Subject, shared: Sequence[Touch]) -> str:
    """A long plan is shown by its goal, and the steps that name what is shared."""
    whole = "\n\n".join(document.for_critics for document in plan.documents)
    if len(whole) <= _SHOWN:
        return whole
    words = {touch.name.partition("*")[0].rstrip("/").rpartition("/")[2].lower() for touch in shared} - {""}
    parts = []
    for document in plan.documents:
        naming = [n for n, line in enumerate(document.lines, 1) if any(word in line.lower() for word in words)]
        anchors = (anchor for anchor in map(document.anchor_at, naming) if anchor and anchor.level != 1)
        spans = dict.fromkeys(filter(None, (document.plan.goal, *anchors)))
        kept = {n for span in spans for n in range(span.start_line, span.end_line + 1)}.union(naming)
        parts += [line for n, line in enumerate(document.lines, 1) if n in kept]
    return "\n".join(parts)[:_SHOWN]
