"""The part of a round that calls the model."""

from dataclasses import replace

from planharden.checks.paths.files import Grounds
from planharden.findings import holds
from planharden.findings.across_pushes.match import join, rechecked
from planharden.findings.finding import DECISIONS, Finding, dropped
from planharden.findings.from_critics.schema import BrokenPremise
from planharden.findings.report import Break, Report
from planharden.findings.ticket_graph import verified_breaks
from planharden.model.calls import Calls
from planharden.plan.subject import Subject
from planharden.review.context import Bench
from planharden.review.decision_records.load import Docket, entry_of
from planharden.review.prepare import Sitting, convene
from planharden.review.run_editor import sift
from planharden.review.run_panel import Hearing, hear_panel

_UNCHANGED = "it does not follow from what changed; `/harden fresh` reviews the whole plan again"


async def with_critics(
    subject: Subject, bench: Bench, earlier: Report, grounds: Grounds | None, calls: Calls, docket: Docket
) -> Report:
    sitting = await convene(subject, bench, calls, grounds, earlier, docket)
    hearing = await hear_panel(sitting)
    sifted = await sift(hearing, sitting)
    calls.finish()

    edited, report = sifted.edited, earlier.next_round(subject.digest != earlier.digest or bool(hearing.answered))
    findings, new = join(earlier.findings, edited.findings, subject.digest)
    if edited.fixed is not None:
        findings = [rechecked(finding, edited.fixed, edited.still, subject) for finding in findings]
    report = replace(
        report,
        findings=(
            *findings,
            *(replace(finding, round=report.round) for finding in new if _may_be_raised(finding, sitting)),
        ),
        suppressed=tuple(
            f for f in join(earlier.findings, edited.suppressed, subject.digest)[1] if _may_be_raised(f, sitting)
        ),
        dropped=(
            *edited.dropped,
            *(dropped(f, "unchanged", _UNCHANGED) for f in new if not _may_be_raised(f, sitting)),
        ),
        baseline="" if bench.terms.options.fresh else earlier.baseline,
        ledger=hearing.ledger,
        narrowed=hearing.narrowed or bench.setup.lacks_own_critics,
        funnel=sifted.funnel,
        usage=calls.usage,
        hold=holds.STOPPED if hearing.stopped else hearing.hold,
        notices=tuple(hearing.notices),
        announcements=tuple(edited.notices),
        sound=sifted.sound,
        breaks=_breaks(hearing, sitting),
    )
    return report.after(earlier, hearing.answered) if subject.digest == earlier.digest else report


def _may_be_raised(finding: Finding, sitting: Sitting) -> bool:
    """A review ends because a critic may not come back with more about text that it has passed."""
    changes = [sitting.since.get(critic) for critic in finding.critics]
    unseen = {excerpt.record.name for excerpt in sitting.docket.unseen(entry_of(sitting.earlier))}
    if finding.critics == (DECISIONS,) and unseen.isdisjoint(finding.records):
        changes = [sitting.since_records]
    return finding.severity == "critical" or any(delta is None or delta.explains(finding) for delta in changes)


def _breaks(hearing: Hearing, sitting: Sitting) -> tuple[Break, ...]:
    """Those found before stand for as long as the resolution still says what broke them."""
    claimed = [claim for heard in hearing.heard if heard.answer for claim in heard.answer.broken_premises]
    before = [
        BrokenPremise(ticket=b.ticket, premise=b.premise, resolution=b.resolution) for b in sitting.earlier.breaks
    ]
    return verified_breaks(before + claimed, sitting.subject)
