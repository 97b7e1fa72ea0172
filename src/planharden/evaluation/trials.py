"""One review of one case, in one of the ways that are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal, get_args

from planharden.evaluation.prepare import Specimen
from planharden.findings.finding import Drop, Finding
from planharden.findings.from_critics.schema import Flag, ModelAnswer, Objects, Text
from planharden.findings.report import NotReviewed, Report, Usage
from planharden.model.calls import ModelCalls
from planharden.open_plans.collisions import collision_finding, judge_pair
from planharden.open_plans.touches import touches_of
from planharden.panel.prompts import as_data
from planharden.panel.tools import REPOSITORY_TOOLS, WITHOUT_A_LEAD
from planharden.plan.plan_line import PlanLine
from planharden.plan.subject import Subject
from planharden.ports.model import ModelError, Request
from planharden.review.context import ReviewContext, set_up
from planharden.review.request import ReviewRequest
from planharden.review.review import review
from planharden.review.services import Services
from planharden.state.plans import Collision, PlanRecord
from planharden.verify.compare import Approved, Comparer

ReviewMode = Literal["full", "single", "plain"]
# The others belong to a kind of case, which is run in no other mode and has figures of its own.
Mode = ReviewMode | Literal["verify", "collision"]
Stage = Literal["shown", "verify", "editor", "gate"]
MODES: tuple[Mode, ...] = get_args(ReviewMode)
_REQUEST = ReviewRequest(asked=True, confirmed=True)


@dataclass(frozen=True, kw_only=True)
class Statement:
    """Something that a review said, whether or not it was shown."""

    title: str
    explanation: str = ""
    quote: str = ""
    # Where it was lost, if it was.
    stage: Stage = "shown"
    place: tuple[str, int, int] | None = None
    must_address: bool = False
    # It would be folded in the summary, and get no comment.
    folded: bool = False
    critics: tuple[str, ...] = ()
    # What its safe edit makes of the plan's text, before and after.
    safe_edit: tuple[str, str] | None = None


@dataclass(frozen=True, kw_only=True)
class Trial:
    mode: Mode
    remarks: tuple[Statement, ...] = ()
    verdict: str = ""
    usage: Usage
    # Why it does not count.
    failure: str = ""


class _Point(ModelAnswer):
    quote: Text = ""
    problem: Text = ""
    must_address: Flag = False


class _PlainAnswer(ModelAnswer):
    findings: Annotated[list[_Point], Objects]


def modes_of(specimen: Specimen, chosen: Sequence[Mode]) -> Sequence[Mode]:
    return ("verify",) if specimen.change else ("collision",) if specimen.other else chosen


async def run_trial(specimen: Specimen, mode: Mode, services: Services) -> Trial:
    config = specimen.config.model_copy(update={"panel": "single" if mode == "single" else "full"})
    calls = services.calls(specimen.case.name, config.concurrency)
    assert not isinstance(calls, NotReviewed)
    if mode == "plain":
        return await _plain(specimen, calls.share(), services.policy.model)
    if specimen.other:
        context = await set_up(config, services.policy, _REQUEST, specimen.repository, calls)
        return await _collision(specimen, specimen.other, context, calls.share())
    if specimen.change:
        approved = Approved(plan=specimen.subject, before=specimen.subject, source="as the case has it")
        comparer = Comparer(calls, services.policy.model, config.language)
        report = (await comparer.compare(approved, PlanLine(specimen.subject.name), specimen.change)).report
    else:
        context = await set_up(config, services.policy, _REQUEST, specimen.repository, calls)
        report = (await review(specimen.subject, context)).report
    failure = report.hold.message if report.hold else "; ".join(f"{e.critic}: {e.detail}" for e in report.failures)
    return Trial(mode=mode, remarks=_remarks(report), verdict=report.verdict, usage=report.usage, failure=failure)


def _remarks(report: Report) -> tuple[Statement, ...]:
    suppressed = (replace(_of_finding(finding), stage="gate", safe_edit=None) for finding in report.suppressed)
    return (*map(_of_finding, report.counting), *suppressed, *map(_of_drop, report.dropped))


def _of_finding(finding: Finding) -> Statement:
    edit = finding.edit if finding.suggestible else None
    return Statement(
        title=finding.title,
        explanation=f"{finding.explanation} {finding.suggestion}",
        quote=finding.quote,
        place=(finding.path, finding.start_line, finding.end_line),
        must_address=finding.must_address,
        folded=finding.is_minor,
        critics=finding.critics,
        safe_edit=("\n".join(edit.before), "\n".join(edit.after)) if edit else None,
    )


def _of_drop(drop: Drop) -> Statement:
    return Statement(title=drop.title, stage="editor" if drop.reason == "editor" else "verify", critics=(drop.critic,))


async def _collision(specimen: Specimen, other: Subject, context: ReviewContext, calls: ModelCalls) -> Trial:
    """With the shortlist, so that a pair which code passes over counts as missed."""
    subject, repo_files = specimen.subject, specimen.files
    shared = sorted(set(touches_of(subject, repo_files)).intersection(touches_of(other, repo_files)))
    try:
        ruled = await judge_pair((subject, other), shared, context, calls) if shared else Collision()
    except ModelError as error:
        return Trial(mode="collision", usage=calls.usage, failure=str(error))
    if not ruled.why:
        return Trial(mode="collision", verdict="ready", usage=calls.usage)
    remark = _of_finding(
        collision_finding(subject, ruled, True, PlanRecord(plan=other.name, number=0, revision="", base="", digest=""))
    )
    return Trial(mode="collision", remarks=(remark,), verdict="partial", usage=calls.usage)


async def _plain(specimen: Specimen, calls: ModelCalls, model: str) -> Trial:
    """What a team would try first. It gets the critics' tools, so that the comparison is of prompts and filters."""
    subject = specimen.subject
    texts = [
        *(document.for_critics for document in subject.documents),
        *(text for _, text in subject.wayfinder.evidence),
    ]
    request = Request(
        model=model,
        system="You are a senior software engineer.",
        shared="\n\n".join(as_data(text, "plan") for text in texts),
        instruction="Review this plan. For each problem, copy a short quote of where it is.",
        schema=_PlainAnswer.model_json_schema(),
        tools=REPOSITORY_TOOLS,
        cache=True,
    )
    try:
        answer = await calls.ask("plain", request, _PlainAnswer, specimen.tools(WITHOUT_A_LEAD))
    except ModelError as error:
        return Trial(mode="plain", usage=calls.usage, failure=str(error))
    remarks = tuple(
        Statement(
            title=point.problem,
            quote=point.quote,
            place=next(((d.path, *lines) for d in subject.documents for lines in d.find(point.quote)), None),
            must_address=point.must_address,
        )
        for point in answer.findings
    )
    verdict = "needs-work" if any(r.must_address for r in remarks) else "partial" if remarks else "ready"
    return Trial(mode="plain", remarks=remarks, verdict=verdict, usage=calls.usage)
