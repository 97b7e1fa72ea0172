"""One round of review of one subject."""

from dataclasses import replace

from planharden.findings.finding import rank
from planharden.findings.history import carry
from planharden.findings.merge import merge_by_place
from planharden.findings.report import Hold, Report, Usage
from planharden.flows import holds
from planharden.flows.bench import Bench
from planharden.flows.calls import Calls
from planharden.flows.checks import check
from planharden.flows.critics import hear_critics
from planharden.plan.subject import Subject

NO_CRITICS = Hold("empty-panel", "Every critic is switched off. Switch one on under `critics` in the configuration.")


async def review(subject: Subject, bench: Bench, earlier: Report | None = None, label: str = "") -> Report:
    """Where the critics are held back, only the checks run, and the report says why."""
    earlier = earlier or Report(subject=subject.name, round=0)
    line = holds.TOO_SHORT if subject.is_too_short else bench.line
    calls = line if isinstance(line, Hold) else Calls(line, label)
    checked = await check(subject, bench)
    hearing = await hear_critics(subject, bench.setup, earlier, calls if isinstance(calls, Calls) else None)
    round_ = earlier.round + (subject.digest != earlier.digest or bool(hearing.answered))
    merged = merge_by_place(hearing.findings)
    fresh = [*checked.findings, *(finding for finding in merged if finding.above_floor)]
    looked = [*checked.ran, *(e.critic for e in hearing.ledger.values() if e.answered or e.status == "not chosen")]
    report = Report(
        subject=subject.name,
        kind=subject.kind,
        revision=subject.revision,
        digest=subject.digest,
        round=round_,
        findings=tuple(sorted(carry(earlier.findings, fresh, subject, looked, round_), key=rank)),
        suppressed=tuple(finding for finding in merged if not finding.above_floor),
        dropped=tuple(hearing.dropped),
        ledger=tuple(hearing.ledger.values()),
        usage=calls.usage if isinstance(calls, Calls) else Usage(),
        hold=calls if isinstance(calls, Hold) and hearing.waiting else None,
        notices=checked.notices,
        notes=checked.notes,
        sound=tuple(hearing.sound),
    )
    if all(entry.status == "not chosen" for entry in report.ledger):
        report = replace(report, hold=NO_CRITICS)
    return _with_standing_answers(report, earlier, hearing.answered) if subject.digest == earlier.digest else report


def _with_standing_answers(report: Report, earlier: Report, answered: list[str]) -> Report:
    """On unchanged text, what the critics that were not asked again had said still stands."""
    return replace(
        report,
        suppressed=tuple(f for f in earlier.suppressed if f.critics[0] not in answered) + report.suppressed,
        dropped=tuple(drop for drop in earlier.dropped if drop.critic not in answered) + report.dropped,
        sound=tuple(praise for praise in earlier.sound if praise.critic not in answered) + report.sound,
        usage=earlier.usage + report.usage,
    )
