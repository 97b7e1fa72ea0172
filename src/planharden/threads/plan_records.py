"""Keeps the record of a pull request's plans, and adds what other plans and the default branch say of them."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from planharden.checks.paths.files import RepoFiles
from planharden.findings.across_pushes.match import with_checked
from planharden.findings.finding import COLLISION, STALE, Finding, rank
from planharden.findings.report import NotReviewed, Report
from planharden.model.calls import ModelCalls
from planharden.open_plans.collisions import Compared, Neighbourhood, pull_named, title_for
from planharden.open_plans.stale import Staleness, staleness_of
from planharden.open_plans.stale_finding import handed_over
from planharden.open_plans.touches import touches_of
from planharden.plan.subject import Subject
from planharden.ports.repository import RepositoryError
from planharden.ports.store import PlanRecords
from planharden.review.context import ReviewContext
from planharden.review.services import Services
from planharden.state.plans import PlanRecord, Step
from planharden.text.strings import shorten
from planharden.threads.decide import Work
from planharden.threads.save import StateSaver


async def hold_against_surroundings(services: Services, record: StateSaver, work: Work, context: ReviewContext) -> None:
    snapshot, store, pull = record.snapshot, services.records, record.snapshot.thread.pull
    reports = {report.subject: report for report in record.state.reports}
    plans = {name: subject for name, subject in work.subjects.items() if subject.kind == "plan" and name in reports}
    if not (store and pull and plans and (snapshot.thread.is_open or pull.merged)):
        return
    known = {
        r.plan: r for r in await store.records(snapshot.scope, "open", "merged") if r.number == snapshot.thread.number
    }
    records = {}
    for name in (name for name in plans if name in known or snapshot.thread.is_open):
        records[name], drift = await _surveyed(plans[name], reports[name], known.get(name), record, context)
        if drift:
            findings = handed_over(reports[name].findings, drift.findings)
            reports[name] = _with(replace(reports[name], findings=findings), drift.findings, STALE)
    # Before the others are listed, so that of two pull requests opened together one is sure to see the other.
    await _keep(store, record, records)
    for name, own in records.items():
        calls = None if isinstance(context.line, NotReviewed) or work.terms.recheck else context.line.share()
        compared = Compared()
        if snapshot.thread.is_open and snapshot.config.checks.get(COLLISION, True):
            shown = set(map(pull_named, reports[name].counting)) - {0}
            neighbourhood = Neighbourhood(snapshot.scope, store, services.states, context, calls)
            compared = await neighbourhood.compare(own, plans[name], shown)
        reports[name] = _with_collisions(reports[name], compared, calls)
        waiting = {other.number for other, _ in compared.undecided}
        standing = [pair for pair in own.collisions if pair[0] in waiting and pair not in compared.pairs]
        # No key matches an empty one, so the next look at a forgotten pull request has this one rechecked.
        standing += [(number, "") for number in compared.forgotten]
        records[name] = replace(own, collisions=(*compared.pairs, *standing))
    await record.save(record.state.recorded(list(reports.values())))
    await _keep(store, record, records)


async def conclude(services: Services, record: StateSaver) -> tuple[int, ...]:
    """Follows the pull request's fate. Gives the others whose summaries now disagree with this one's."""
    snapshot, store, pull = record.snapshot, services.records, record.snapshot.thread.pull
    if not (store and pull):
        return ()
    everyone = await store.records(snapshot.scope, "open")
    before = [each for each in everyone if each.number == snapshot.thread.number]
    reports = {report.subject: report for report in record.state.reports}
    own = [each for each in before if each.plan in reports and (snapshot.thread.is_open or pull.merged)]
    if pull.merged and own:
        await _merge(store, snapshot.scope, [_approved(each, reports[each.plan], pull.head) for each in own])
    elif own != before:
        await store.keep_records(snapshot.scope, snapshot.thread.number, own)
    ours = {pair for each in own for pair in each.collisions if snapshot.thread.is_open}
    theirs = {(each.number, key) for each in everyone for n, key in each.collisions if n == snapshot.thread.number}
    return tuple(sorted({number for number, _ in ours ^ theirs} & {each.number for each in everyone}))


async def _surveyed(
    subject: Subject, report: Report, known: PlanRecord | None, record: StateSaver, context: ReviewContext
) -> tuple[PlanRecord, Staleness | None]:
    """With no Drift where the repository cannot be read, in which case what was known of it stands."""
    snapshot, pull = record.snapshot, record.snapshot.thread.pull
    assert pull
    repo_files, drift = None, None
    try:
        if not isinstance(context.repository, str):
            repo_files = RepoFiles(await context.repository.head.tree())
            drift = await staleness_of(subject, snapshot, context.repository, repo_files)
    except RepositoryError:
        pass
    steps = (
        Step(s.key, shorten(s.title, 100), s.done) for d in subject.documents for s in d.plan.steps if not s.struck
    )
    own = replace(
        known or PlanRecord(plan=subject.name, number=snapshot.thread.number, revision="", base="", digest=""),
        revision=pull.head,
        base=pull.base,
        digest=subject.digest,
        reviewed=report.hold is None and snapshot.config.checks.get(COLLISION, True),
        steps=tuple(steps),
        touches=await asyncio.to_thread(touches_of, subject, repo_files),
    )
    if drift:
        state = "built" if drift.finished and own.state == "merged" else own.state
        own = replace(own, relies_on=drift.relies_on, missing=drift.missing, state=state)
    return own, drift


def _with(report: Report, found: Sequence[Finding], check: str) -> Report:
    findings = with_checked(report.findings, found, [check], report.digest, report.round)
    return replace(report, findings=tuple(sorted(findings, key=rank)))


def _with_collisions(report: Report, compared: Compared, calls: ModelCalls | None) -> Report:
    """One that was shown stays until the two texts have been compared again."""
    waiting = {title_for(other) for other, _ in compared.undecided}
    report = _retitled(report, compared)
    standing = [
        f for f in report.counting if (f.by_check and f.title in waiting) or pull_named(f) in compared.forgotten
    ]
    report = _with(report, [*compared.findings, *standing], COLLISION)
    usage = report.usage + calls.usage if calls else report.usage
    return replace(report, usage=usage, assembly=(*report.assembly, *filter(None, [compared.notice])))


def _retitled(report: Report, compared: Compared) -> Report:
    """A title names the other plan's path, and the finding must outlast a change of that path."""
    present = {f.title: pull_named(f) for f in compared.findings}
    present |= {title_for(other): other.number for other, _ in compared.undecided}
    findings = list(report.findings)
    for title in sorted(present.keys() - {f.title for f in findings}):
        left = (n for n, f in enumerate(findings) if pull_named(f) == present[title] and f.title not in compared.titles)
        if (at := next(left, None)) is not None:
            findings[at] = replace(findings[at], title=title)
    return replace(report, findings=tuple(findings))


async def _keep(store: PlanRecords, record: StateSaver, records: dict[str, PlanRecord]) -> None:
    scope, number = record.snapshot.scope, record.snapshot.thread.number
    built = [] if record.snapshot.thread.is_open else await store.records(scope, "built")
    await store.keep_records(scope, number, [*(each for each in built if each.number == number), *records.values()])


def _approved(own: PlanRecord, report: Report, head: str) -> PlanRecord:
    settled = (f for f in report.findings if not f.by_check and (f.is_settled or f.state in ("accepted", "fixed")))
    kept = tuple(replace(finding, votes=(), write_up=None) for finding in settled)
    return replace(own, state="merged", revision=head, collisions=(), settled=kept)


async def _merge(store: PlanRecords, scope: str, approved: list[PlanRecord]) -> None:
    """They take the place of earlier versions of the same plans, and inherit what was settled for those."""
    earlier = [each for each in await store.records(scope, "merged", "built") if each.number != approved[0].number]
    records = []
    for own in approved:
        settled = (finding for each in (*earlier, own) if each.plan == own.plan for finding in each.settled)
        records.append(replace(own, settled=tuple({finding.title: finding for finding in settled}.values())))
    await store.keep_records(scope, approved[0].number, records)
    inherited = {own.plan for own in approved}
    for number in {each.number for each in earlier if each.plan in inherited}:
        await store.keep_records(scope, number, [e for e in earlier if e.number == number and e.plan not in inherited])
