"""One round of review of one subject."""

import asyncio
from dataclasses import replace

from planharden.findings import holds
from planharden.findings.across_pushes.changes import texts_of
from planharden.findings.across_pushes.match import awaits_recheck, with_checked
from planharden.findings.across_pushes.relocate import catch_up
from planharden.findings.edits.safety import unknown_sections
from planharden.findings.edits.triage import triaged
from planharden.findings.finding import rank
from planharden.findings.report import NotReviewed, Report
from planharden.plan.subject import Subject
from planharden.plan.wayfinder import NOT_ASKED
from planharden.review.context import ReviewContext
from planharden.review.decision_records.load import load_records, under_decisions
from planharden.review.request import ReviewRequest
from planharden.review.run_checks import Checked, check
from planharden.state.thread import INHERITED


async def review(subject: Subject, context: ReviewContext, earlier: Report | None = None, label: str = "") -> Report:
    """Where the critics are held back or have nothing new to read, only the checks run."""
    earlier = earlier or Report(subject=subject.name, round=0)
    earlier = await asyncio.to_thread(catch_up, earlier, subject, excuse=not context.terms.in_loop)
    inherited = (f if f.id else replace(f, id=f"{INHERITED}{n}") for n, f in enumerate(earlier.findings))
    earlier = replace(earlier, findings=tuple(inherited))
    decisions = await load_records(subject, context, earlier)
    earlier = under_decisions(earlier, subject, decisions)
    checked = await check(subject, context)
    line = holds.TOO_SHORT if subject.is_too_short else context.line
    if isinstance(line, NotReviewed):
        report = _held(subject, earlier, line)
    elif _stands(earlier, subject, context.terms):
        report = earlier
    else:
        # Imported here, as the checks alone must start quickly.
        from planharden.review.round import with_critics

        report = await with_critics(subject, context, earlier, checked.repo_files, line.share(label), decisions)
    return await asyncio.to_thread(_finished, report, subject, checked, context)


def _stands(earlier: Report, subject: Subject, terms: ReviewRequest) -> bool:
    """Whether an event, or a command that only settles findings, leaves the earlier review as it is."""
    if subject.digest != earlier.digest or terms.asked:
        return False
    widened = not subject.wayfinder.quiet and any(entry.reason == NOT_ASKED for entry in earlier.ledger)
    finished = earlier.complete and not earlier.narrowed and not widened
    finished = finished and not any(awaits_recheck(finding, subject.digest) for finding in earlier.findings)
    return finished or terms.settling or terms.recheck or earlier.hold == holds.STOPPED


def _held(subject: Subject, earlier: Report, hold: NotReviewed) -> Report:
    seen = earlier.baseline == subject.digest or any(entry.answered for entry in earlier.ledger)
    if subject.digest == earlier.digest and seen:
        return replace(earlier, hold=hold if any(entry.status == "not run" for entry in earlier.ledger) else None)
    ledger = (entry if entry.status == "not chosen" else replace(entry, status="not run") for entry in earlier.ledger)
    return replace(earlier.next_round(subject.digest != earlier.digest), ledger=tuple(ledger), hold=hold)


def _finished(report: Report, subject: Subject, checked: Checked, context: ReviewContext) -> Report:
    findings = with_checked(report.findings, checked.findings, checked.ran, subject.digest, report.round)
    needed = {report.baseline, *(entry.last_saw for entry in report.ledger)}
    return replace(
        report,
        subject=subject.name,
        kind=subject.kind,
        revision=subject.revision,
        digest=subject.digest,
        findings=tuple(sorted((triaged(finding, subject, context.guards) for finding in findings), key=rank)),
        texts={seen: texts for seen, texts in report.texts.items() if seen in needed}
        | {subject.digest: texts_of(subject)},
        frame=subject.frame,
        assembly=subject.wayfinder.notices,
        grounding=checked.grounding,
        notes=checked.notes + _unknown_locks(subject, context),
    )


def _unknown_locks(subject: Subject, context: ReviewContext) -> tuple[str, ...]:
    return tuple(f'No section matches the lock "{name}".' for name in unknown_sections(subject, context.terms.locks))
