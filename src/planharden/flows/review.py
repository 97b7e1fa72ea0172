"""One round of review of one subject."""

from dataclasses import replace

from planharden.findings.finding import rank
from planharden.findings.history import carry
from planharden.findings.report import Hold, Report
from planharden.flows import holds
from planharden.flows.bench import Bench
from planharden.flows.calls import Calls
from planharden.flows.checks import Checked, check
from planharden.plan.subject import Subject


async def review(subject: Subject, bench: Bench, earlier: Report | None = None, label: str = "") -> Report:
    """Where the critics are held back or have nothing new to read, only the checks run."""
    earlier = earlier or Report(subject=subject.name, round=0)
    checked = await check(subject, bench)
    line = holds.TOO_SHORT if subject.is_too_short else bench.line
    if isinstance(line, Hold):
        report = _held(subject, earlier, line)
    elif subject.digest == earlier.digest and earlier.complete and not earlier.narrowed and not bench.terms.asked:
        report = _held(subject, earlier, None)
    else:
        report = await _with_critics(subject, bench, earlier, checked, Calls(line, label))
    looked = [*checked.ran, *(e.critic for e in report.ledger if e.answered or e.status == "not chosen")]
    findings = carry(earlier.findings, [*checked.findings, *report.findings], subject, looked, report.round)
    return replace(
        report,
        subject=subject.name,
        kind=subject.kind,
        revision=subject.revision,
        digest=subject.digest,
        findings=tuple(sorted(findings, key=rank)),
        grounding=checked.grounding,
        notes=checked.notes,
    )


async def _with_critics(subject: Subject, bench: Bench, earlier: Report, checked: Checked, calls: Calls) -> Report:
    # Imported here, as the checks alone must start quickly.
    from planharden.flows.panel import hear_panel
    from planharden.flows.sifting import sift
    from planharden.flows.sitting import convene

    sitting = await convene(subject, bench, calls, checked.grounds)
    hearing = await hear_panel(sitting, earlier)
    sifted = await sift(hearing, sitting)
    calls.finish()
    report = Report(
        subject=subject.name,
        round=earlier.round + (subject.digest != earlier.digest or bool(hearing.answered)),
        findings=tuple(sifted.edited.findings),
        suppressed=tuple(sifted.edited.suppressed),
        dropped=tuple(sifted.edited.dropped),
        ledger=hearing.ledger,
        narrowed=hearing.narrowed,
        funnel=sifted.funnel,
        usage=calls.usage,
        hold=hearing.hold,
        notices=tuple(hearing.notices),
        announcements=tuple(sifted.edited.notices),
        sound=sifted.sound,
    )
    return report.after(earlier, hearing.answered) if subject.digest == earlier.digest else report


def _held(subject: Subject, earlier: Report, hold: Hold | None) -> Report:
    if subject.digest == earlier.digest and any(entry.answered for entry in earlier.ledger):
        waiting = any(entry.status == "not run" for entry in earlier.ledger)
        return replace(earlier, findings=(), hold=hold if waiting else None)
    ledger = tuple(
        entry if entry.status == "not chosen" else replace(entry, status="not run") for entry in earlier.ledger
    )
    return Report(
        subject=subject.name, round=earlier.round + (subject.digest != earlier.digest), ledger=ledger, hold=hold
    )
