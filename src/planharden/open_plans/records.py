"""Keeps the record of a pull request's plans, while it is open and after its merge."""

import asyncio
import hashlib
from collections.abc import Iterable
from dataclasses import replace

from planharden.checks.paths.files import RepoFiles
from planharden.findings.across_pushes.changes import essence
from planharden.findings.finding import COLLISION
from planharden.findings.report import Report
from planharden.open_plans.touches import touches_of
from planharden.plan.subject import Subject
from planharden.ports.store import PlanRecords
from planharden.reading.snapshot import ThreadSnapshot
from planharden.state.plans import PlanRecord, Step
from planharden.state.thread import ThreadState
from planharden.text.strings import shorten


async def record_of(
    subject: Subject, report: Report, known: PlanRecord | None, snapshot: ThreadSnapshot, repo_files: RepoFiles | None
) -> PlanRecord:
    pull = snapshot.thread.pull
    assert pull
    steps = (
        Step(s.key, shorten(s.title, 100), s.done) for d in subject.documents for s in d.plan.steps if not s.struck
    )
    gist = hashlib.sha256(essence("".join(d.text for d in subject.documents)).encode(errors="replace")).hexdigest()[:16]
    return replace(
        known or PlanRecord(plan=subject.name, number=snapshot.thread.number, revision="", base="", digest=""),
        revision=pull.head,
        base=pull.base,
        digest=subject.digest,
        essence=gist,
        same_as=(known.same_as or known.digest) if known and known.essence == gist else "",
        reviewed=report.hold is None and COLLISION not in snapshot.config.switched_off,
        steps=tuple(steps),
        about=report.about.lower(),
        touches=await asyncio.to_thread(touches_of, subject, repo_files),
    )


async def keep(store: PlanRecords, snapshot: ThreadSnapshot, records: Iterable[PlanRecord]) -> None:
    scope, number = snapshot.scope, snapshot.thread.number
    built = [] if snapshot.thread.is_open else await store.records(scope, "built")
    await store.keep_records(scope, number, [*(each for each in built if each.number == number), *records])


async def conclude(store: PlanRecords | None, snapshot: ThreadSnapshot, state: ThreadState) -> tuple[int, ...]:
    """Follows the pull request's fate. Gives the others whose summaries now disagree with this one's."""
    thread, pull = snapshot.thread, snapshot.thread.pull
    if not (store and pull):
        return ()
    everyone = await store.records(snapshot.scope, "open")
    before = [each for each in everyone if each.number == thread.number]
    reports = {report.subject: report for report in state.reports}
    own = [each for each in before if each.plan in reports and (thread.is_open or pull.merged)]
    if pull.merged and own:
        await _merge(store, snapshot.scope, [_approved(each, reports[each.plan], pull.head) for each in own])
    elif own != before:
        await store.keep_records(snapshot.scope, thread.number, own)
    built = {r.comparison.plan for r in state.reports if r.comparison and r.comparison.covers_every_step}
    if pull.merged and built:
        await _mark_built(store, snapshot.scope, built)
    ours = {pair for each in own for pair in each.collisions if thread.is_open}
    theirs = {(each.number, key) for each in everyone for n, key in each.collisions if n == thread.number}
    return tuple(sorted({number for number, _ in ours ^ theirs} & {each.number for each in everyone}))


async def _mark_built(store: PlanRecords, scope: str, plans: set[str]) -> None:
    known = await store.records(scope, "merged", "built", "open")
    due = [each for each in known if each.plan in plans and each.state == "merged"]
    for number in sorted({each.number for each in due}):
        kept = [replace(each, state="built") if each in due else each for each in known if each.number == number]
        await store.keep_records(scope, number, kept)


def _approved(own: PlanRecord, report: Report, head: str) -> PlanRecord:
    settled = (f for f in report.findings if not f.by_check and (f.is_settled or f.state in ("accepted", "fixed")))
    kept = tuple(replace(finding, votes=(), write_up=None) for finding in settled if not finding.is_ruled_on)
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
