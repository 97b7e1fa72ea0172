"""Adds to a pull request's reports what the default branch and the other open plans say of its plans."""

from collections.abc import Mapping
from dataclasses import replace

from planharden.checks.paths.files import RepoFiles
from planharden.findings.across_pushes.match import CheckResult, with_checked
from planharden.findings.finding import COLLISION, STALE
from planharden.findings.report import NotReviewed, Report
from planharden.open_plans.collisions import OtherPlans
from planharden.open_plans.records import keep, record_of
from planharden.open_plans.stale import handed_over, staleness_of
from planharden.plan.subject import Subject
from planharden.ports.repository import RepositoryError
from planharden.reading.snapshot import ThreadSnapshot
from planharden.review.context import ReviewContext
from planharden.review.services import Services
from planharden.state.plans import PlanRecord
from planharden.state.thread import ThreadState


async def check_open_plans(
    services: Services,
    snapshot: ThreadSnapshot,
    state: ThreadState,
    subjects: Mapping[str, Subject],
    context: ReviewContext,
) -> ThreadState:
    """The state must be stored by now, since other pull requests read these plans' texts from it."""
    store, thread = services.records, snapshot.thread
    reports = {report.subject: report for report in state.reports}
    plans = {name: subject for name, subject in subjects.items() if subject.kind == "plan" and name in reports}
    if not (store and thread.pull and plans and (thread.is_open or thread.pull.merged)):
        return state
    known = {r.plan: r for r in await store.records(snapshot.scope, "open", "merged") if r.number == thread.number}
    records = {}
    for name in (name for name in plans if name in known or thread.is_open):
        reports[name], records[name] = await _against_the_branch(
            plans[name], reports[name], known.get(name), snapshot, context
        )
    # Before the others are listed, so that of two pull requests opened together one is sure to see the other.
    await keep(store, snapshot, records.values())
    for name, own in records.items():
        if COLLISION in snapshot.config.switched_off:
            records[name] = replace(own, collisions=())
        elif not thread.is_open:
            reports[name] = with_checked(reports[name], [CheckResult(COLLISION, [])])
        else:
            calls = None if isinstance(context.calls, NotReviewed) or context.request.recheck else context.calls.share()
            others = OtherPlans(snapshot.scope, store, services.states, context, calls)
            reports[name], records[name] = await others.compare(plans[name], reports[name], own)
    await keep(store, snapshot, records.values())
    return state.recorded(list(reports.values()))


async def _against_the_branch(
    subject: Subject, report: Report, known: PlanRecord | None, snapshot: ThreadSnapshot, context: ReviewContext
) -> tuple[Report, PlanRecord]:
    """Where the repository cannot be read, what was known of it stands."""
    repo_files, stale = None, None
    try:
        # The branch that such a plan would go stale against is not this one.
        if not (isinstance(context.repository, str) or snapshot.config.code_of(report.plan_paths)):
            repo_files = RepoFiles(await context.repository.head.tree())
            stale = await staleness_of(subject, snapshot, context.repository, repo_files)
    except RepositoryError:
        pass
    own = await record_of(subject, report, known, snapshot, repo_files)
    if stale is None:
        return report, own
    if STALE not in snapshot.config.switched_off:
        report = replace(report, findings=handed_over(report.findings, stale.findings))
        report = with_checked(report, [CheckResult(STALE, stale.findings)])
    state = "built" if stale.finished and own.state == "merged" else own.state
    return report, replace(own, relies_on=stale.relies_on, missing=stale.missing, state=state)
