"""One round of review of one subject."""

import asyncio
from dataclasses import replace

from planharden.findings import holds
from planharden.findings.across_pushes.changes import texts_of
from planharden.findings.across_pushes.match import with_checked
from planharden.findings.across_pushes.relocate import catch_up
from planharden.findings.edits.safety import unknown_sections
from planharden.findings.edits.triage import triaged
from planharden.findings.finding import rank
from planharden.findings.report import NotReviewed, Report, Round
from planharden.findings.settling.rulings import under_rulings
from planharden.plan.subject import Subject
from planharden.reading.designs import as_it_is_meant
from planharden.review.context import ReviewContext
from planharden.review.decision_records.load import load_records, under_decisions
from planharden.review.for_a_plan import fitted_to, with_house_rules
from planharden.review.request import ReviewRequest
from planharden.review.run_checks import Checked, check
from planharden.review.standing import about_the_same_code, asks_for_another_panel, panel_of, stands
from planharden.state.thread import INHERITED


async def review(subject: Subject, context: ReviewContext, earlier: Report | None = None, label: str = "") -> Round:
    """Reviews a subject. Where the critics are held back or have nothing new to read, only the checks run."""
    subject, context = as_it_is_meant(subject, context.setup.config), await fitted_to(subject, context)
    earlier = await asyncio.to_thread(_caught_up, earlier, subject, context.request)
    earlier = about_the_same_code(earlier, context)
    earlier = earlier if context.rulings is None else under_rulings(earlier, context.rulings)
    decisions = await load_records(subject, context, earlier)
    earlier = under_decisions(earlier, subject, decisions)
    checked = await check(subject, context, earlier)

    calls, called = holds.TOO_SHORT if subject.is_too_short else context.calls, False
    if isinstance(calls, NotReviewed):
        report = _held(subject, earlier, calls, context)
    elif stands(earlier, subject, context, has_repository=not checked.unreadable):
        report = replace(earlier, panel=earlier.panel or panel_of(context.setup))
    else:
        # Imported here, as the checks alone must start quickly.
        from planharden.review.assemble import assemble
        from planharden.review.prepare import prepare
        from planharden.review.run_editor import run_editor
        from planharden.review.run_panel import run_panel

        context = await with_house_rules(subject, context)
        inputs = await prepare(subject, context, calls.share(label), checked, earlier, decisions)
        panel = await run_panel(inputs)
        edited = await run_editor(panel, inputs)
        inputs.calls.finish()
        report, called = assemble(inputs, panel, edited), bool(panel.answered)

    return Round(await asyncio.to_thread(_finished, report, subject, checked, context), called)


def _caught_up(earlier: Report | None, subject: Subject, request: ReviewRequest) -> Report:
    report = catch_up(earlier or Report(subject=subject.name, round=0), subject, excuse=not request.in_loop)
    findings = (f if f.id else replace(f, id=f"{INHERITED}{n}") for n, f in enumerate(report.findings))
    return replace(report, findings=tuple(findings))


def _held(subject: Subject, earlier: Report, hold: NotReviewed, context: ReviewContext) -> Report:
    if subject.digest == earlier.digest and earlier.was_read:
        if earlier.panel and not context.request.recheck and asks_for_another_panel(earlier, context):
            return replace(earlier, hold=hold)
        return replace(earlier, hold=hold if any(entry.status == "not run" for entry in earlier.ledger) else None)
    ledger = (entry if entry.status == "not chosen" else replace(entry, status="not run") for entry in earlier.ledger)
    return replace(earlier.next_round(subject.digest != earlier.digest), ledger=tuple(ledger), hold=hold)


def _finished(report: Report, subject: Subject, checked: Checked, context: ReviewContext) -> Report:
    report = with_checked(replace(report, digest=subject.digest), checked.results)
    needed = {report.baseline, *(entry.last_saw for entry in report.ledger), *(f.held_in for f in report.counting)}
    unknown = unknown_sections(subject, context.request.locks)
    return replace(
        report,
        subject=subject.name,
        kind=subject.kind,
        about=context.about,
        revision=subject.revision,
        findings=tuple(sorted(triaged(report.findings, subject, context.guards), key=rank)),
        texts={seen: texts for seen, texts in report.texts.items() if seen in needed}
        | {subject.digest: texts_of(subject)},
        frame=subject.frame,
        assembly=(*subject.reading_notices, *subject.wayfinder.notices),
        switched_off=tuple(context.setup.config.switched_off),
        confirmed=checked.confirmed,
        grounding=_grounding(report, checked),
        notes=(*checked.notes, *(f'No section matches the lock "{name}".' for name in unknown)),
    )


def _grounding(report: Report, checked: Checked) -> str:
    """Says what the review lacked. What the critics lacked stays said for as long as their answers stand."""
    if report.text_only:
        return report.grounding
    if not isinstance(checked.repo_files, str):
        return ""
    if checked.unreadable and any(entry.answered for entry in report.ledger):
        return holds.without_repository(
            "The result of the free checks rests on the plan's text alone", checked.repo_files
        )
    return holds.without_repository(holds.TEXT_ALONE, checked.repo_files)
