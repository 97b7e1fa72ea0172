"""Holds a plan against those of the other open pull requests: shortlisted by code, then one model call a pair."""

import hashlib
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from planharden.checks.lines import finding
from planharden.concurrently import all_of
from planharden.findings.finding import COLLISION, Finding
from planharden.model.calls import ModelCalls
from planharden.open_plans.collision_prompt import CollisionRuling, collision_request, verified
from planharden.plan.subject import Subject, of_files
from planharden.ports.model import ModelError
from planharden.ports.store import PlanRecords, ThreadStates
from planharden.review.context import ReviewContext
from planharden.state.plans import Collision, PlanRecord, Touch
from planharden.state.thread import ThreadState
from planharden.text.strings import counted

# New pairs in one look, those that share most first.
_MOST_ASKED = 5
_TITLE = re.compile(r"Collides with pull request (\d+): ")
_UNREAD = "the critics have yet to read one of them"


@dataclass
class Compared:
    findings: list[Finding] = field(default_factory=list)
    pairs: list[tuple[int, str]] = field(default_factory=list)
    # The plans that could not be compared with this one, and why.
    undecided: list[tuple[PlanRecord, str]] = field(default_factory=list)
    # The pull requests that a finding names, that are still open, and that a lost database has left unknown.
    forgotten: list[int] = field(default_factory=list)
    # The title that a collision with each other open plan would have.
    titles: set[str] = field(default_factory=set)

    @property
    def notice(self) -> str:
        if not self.undecided:
            return ""
        others, why = counted(len(self.undecided), "other open plan"), self.undecided[0][1]
        return f"This plan touches the same things as {others}, and was not compared: {why}. `/harden` tries again."


@dataclass(frozen=True)
class Neighbourhood:
    scope: str
    records: PlanRecords
    states: ThreadStates
    context: ReviewContext
    # None where only what has been judged already may be used.
    calls: ModelCalls | None

    async def compare(self, own: PlanRecord, subject: Subject, shown: Collection[int]) -> Compared:
        """`shown` are the pull requests that its open findings name. An unread text neither raises nor clears one."""
        everyone = [r for r in await self.records.records(self.scope, "open") if r.number != own.number]
        others = [r for r in everyone if (own.reviewed and r.reviewed) or r.number in shown]
        # Two pull requests with one plan are a stack, or two tries at it.
        near = [r for r in others if r.plan != own.plan and r.digest != own.digest and shared(own, r)]
        near.sort(key=lambda other: -len(shared(own, other)))
        known = {other: await self.records.collision(self.scope, _key(own, other)) for other in near}
        read = [other for other in near if own.reviewed and other.reviewed]
        asked = [other for other in read if known[other] is None][: _MOST_ASKED if self.calls else 0]
        answers = dict(zip(asked, await all_of(self._judge(own, subject, other) for other in asked), strict=True))
        result, unasked = (
            Compared(titles=set(map(title_for, everyone))),
            f"{_MOST_ASKED} are compared at a time" if self.calls else "that takes a model call",
        )
        for other in near:
            ruled = known[other] or answers.get(other, unasked if other in read else _UNREAD)
            if isinstance(ruled, str):
                result.undecided.append((other, ruled))
            elif ruled.why:
                is_first = own.number < other.number
                result.findings.append(collision_finding(subject, ruled, is_first, title_for(other), other.revision))
                result.pairs.append((other.number, _key(own, other)))
        unknown = sorted(set(shown) - {other.number for other in everyone})
        result.forgotten = [number for number in unknown if await self._is_forgotten(number)]
        return result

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
        paths = [other.plan if other.plan.endswith(name) else f"{other.plan}/{name}" for name in texts]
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


def collision_finding(subject: Subject, collision: Collision, is_first: bool, title: str, revision: str) -> Finding:
    ours, theirs = collision.sides if is_first else reversed(collision.sides)
    document = subject.document(ours.path) or subject.documents[0]
    line = min(ours.line, len(document.lines))
    found = finding(
        COLLISION, document, line, title, collision.why, collision.remedy, category="delivery", certain=False
    )
    return replace(found, quote=ours.quote, evidence=(replace(theirs, revision=revision),))


def title_for(other: PlanRecord) -> str:
    return f"Collides with pull request {other.number}: `{other.plan[-150:]}`"


def pull_named(found: Finding) -> int:
    """The other pull request of a collision; 0 for any other finding."""
    match = _TITLE.match(found.title) if found.critics == (COLLISION,) else None
    return int(match[1]) if match else 0


def shared(one: PlanRecord, other: PlanRecord) -> list[Touch]:
    return sorted(set(one.touches).intersection(other.touches))


def _key(one: PlanRecord, other: PlanRecord) -> str:
    sides = sorted((record.number, record.plan, record.digest) for record in (one, other))
    return hashlib.sha256(repr(sides).encode()).hexdigest()[:32]
