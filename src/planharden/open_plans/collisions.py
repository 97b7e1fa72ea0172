"""Holds a plan against those of the other open pull requests: shortlisted by code, then one model call a pair."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from planharden.checks.lines import finding
from planharden.concurrently import all_of
from planharden.findings.across_pushes.match import CheckResult, with_checked
from planharden.findings.finding import COLLISION, Evidence, Finding
from planharden.findings.from_critics.schema import Flag, ModelAnswer, Text
from planharden.findings.from_critics.validate import tidy
from planharden.findings.report import Report
from planharden.model.calls import ModelCalls
from planharden.panel.prompts import as_data, render_prompt
from planharden.plan.subject import Subject, of_files
from planharden.ports.model import ModelError, Request
from planharden.ports.store import PlanRecords, ThreadStates
from planharden.review.context import ReviewContext
from planharden.state.plans import Collision, PlanRecord, Touch
from planharden.state.thread import ThreadState
from planharden.text.strings import counted, shorten

# New pairs in one update, those that share most first.
_MOST_ASKED = 5
_UNREAD = "the critics have yet to read one of them"
_SHOWN = 24_000


@dataclass(frozen=True)
class OtherPlans:
    scope: str
    records: PlanRecords
    states: ThreadStates
    context: ReviewContext
    # None where only what has been judged already may be used.
    calls: ModelCalls | None

    async def compare(self, subject: Subject, report: Report, own: PlanRecord) -> tuple[Report, PlanRecord]:
        """A collision that was shown stays until the two texts have been compared again."""
        everyone = [r for r in await self.records.records(self.scope, "open") if r.number != own.number]
        shown = set(map(_pull_named, report.counting)) - {0}
        rulings = await self._rulings(subject, own, everyone, shown)
        found = {other: ruled for other, ruled in rulings.items() if isinstance(ruled, Collision) and ruled.why}
        undecided = {other: why for other, why in rulings.items() if isinstance(why, str)}
        # These are still open, but a lost database has left them unknown.
        forgotten = [n for n in sorted(shown - {other.number for other in everyone}) if await self._is_forgotten(n)]

        report = _following_renames(report, [*found, *undecided], everyone)
        findings = [collision_finding(subject, ruled, own.number < o.number, o) for o, ruled in found.items()]
        waiting = {*map(_finding_key, undecided), *(f.key for f in report.findings if _pull_named(f) in forgotten)}
        report = with_checked(report, [CheckResult(COLLISION, findings, undecided=waiting)])
        if self.calls:
            report = replace(report, usage=report.usage + self.calls.usage)
        if undecided:
            others, why = counted(len(undecided), "other open plan"), next(iter(undecided.values()))
            notice = (
                f"This plan touches the same things as {others}, and was not compared: {why}. `/harden` tries again."
            )
            report = replace(report, assembly=(*report.assembly, notice))

        pairs = [(other.number, _key(own, other)) for other in found]
        pairs += [pair for pair in own.collisions if pair[0] in {o.number for o in undecided} and pair not in pairs]
        # No key matches an empty one, so the next update of a forgotten pull request has this one rechecked.
        return report, replace(own, collisions=(*pairs, *((number, "") for number in forgotten)))

    async def _rulings(
        self, subject: Subject, own: PlanRecord, everyone: Sequence[PlanRecord], shown: Collection[int]
    ) -> dict[PlanRecord, Collision | str]:
        """Gives, for each plan that touches the same things, the model's ruling or why there is none."""
        others = [r for r in everyone if (own.reviewed and r.reviewed) or r.number in shown]
        # Two pull requests with one plan are a stack, or two tries at it.
        near = [r for r in others if r.plan != own.plan and r.digest != own.digest and shared(own, r)]
        near.sort(key=lambda other: -len(shared(own, other)))
        known = {other: await self.records.collision(self.scope, _key(own, other)) for other in near}
        read = [other for other in near if own.reviewed and other.reviewed]
        asked = [other for other in read if known[other] is None][: _MOST_ASKED if self.calls else 0]
        answers = dict(zip(asked, await all_of(self._judge(own, subject, other) for other in asked), strict=True))
        unasked = f"{_MOST_ASKED} are compared at a time" if self.calls else "that takes a model call"
        return {other: known[other] or answers.get(other, unasked if other in read else _UNREAD) for other in near}

    async def _is_forgotten(self, number: int) -> bool:
        related = self.context.related
        if related is None or await self.states.load(self.scope, number):
            return False
        pull = await related.issue((related.own.reference[0], number))
        return pull is not None and pull.is_open

    async def _judge(self, own: PlanRecord, subject: Subject, other: PlanRecord) -> Collision | str:
        report = (await self.states.load(self.scope, other.number) or ThreadState()).report(other.plan)
        texts = report.texts.get(other.digest) if report else None
        if not (texts and self.calls):
            return "the other has just changed"
        paths = [other.plan if f"/{other.plan}".endswith(f"/{name}") else f"{other.plan}/{name}" for name in texts]
        theirs = of_files(other.plan, [(path, text.encode()) for path, text in zip(paths, texts.values(), strict=True)])
        plans = (subject, theirs) if own.number < other.number else (theirs, subject)
        try:
            collision = await judge_pair(plans, shared(own, other), self.context, self.calls)
        except ModelError as error:
            return str(error)
        return await self.records.keep_collision(self.scope, _key(own, other), collision)


async def judge_pair(
    plans: Sequence[Subject], touches: Sequence[Touch], context: ReviewContext, calls: ModelCalls
) -> Collision:
    request = collision_request(plans, touches, context.setup.config.language, context.policy.model)
    return verified(await calls.ask("collision", request, CollisionRuling), plans)


def collision_finding(subject: Subject, collision: Collision, is_first: bool, other: PlanRecord) -> Finding:
    ours, theirs = collision.sides if is_first else reversed(collision.sides)
    document = subject.document(ours.path) or subject.documents[0]
    line, title = min(ours.line, len(document.lines)), _title(other)
    found = finding(
        COLLISION, document, line, title, collision.why, collision.remedy, category="delivery", certain=False
    )
    return replace(
        found, key=_finding_key(other), quote=ours.quote, evidence=(replace(theirs, revision=other.revision),)
    )


def _following_renames(report: Report, near: Sequence[PlanRecord], everyone: Sequence[PlanRecord]) -> Report:
    """A key names the other plan's path, and the finding must outlast a change of that path."""
    findings, keys = list(report.findings), set(map(_finding_key, everyone))
    for other in (other for other in near if _finding_key(other) not in {f.key for f in report.findings}):
        left = (n for n, f in enumerate(findings) if _pull_named(f) == other.number and f.key not in keys)
        if (at := next(left, None)) is not None:
            findings[at] = replace(findings[at], key=_finding_key(other), title=_title(other))
    return replace(report, findings=tuple(findings))


def _title(other: PlanRecord) -> str:
    return f"Collides with pull request {other.number}: `{other.plan[-150:]}`"


def _finding_key(other: PlanRecord) -> str:
    return f"{other.number} {other.plan}"


def _pull_named(found: Finding) -> int:
    """Gives the other pull request of a collision, and 0 for any other finding."""
    return int(found.key.partition(" ")[0]) if found.key and found.critics == (COLLISION,) else 0


def shared(one: PlanRecord, other: PlanRecord) -> list[Touch]:
    return sorted(set(one.touches).intersection(other.touches)) if one.about == other.about else []


def _key(one: PlanRecord, other: PlanRecord) -> str:
    sides = sorted((record.number, record.plan, record.same_as or record.digest) for record in (one, other))
    return hashlib.sha256(repr(sides).encode()).hexdigest()[:32]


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
