"""The part of a round that calls the model."""

from dataclasses import replace

from planharden.checks.paths.files import RepoFiles
from planharden.findings import holds
from planharden.findings.across_pushes.match import join, rechecked
from planharden.findings.finding import DECISIONS, Finding, dropped
from planharden.findings.from_critics.schema import BrokenPremise
from planharden.findings.report import Break, Report
from planharden.findings.ticket_graph import verified_breaks
from planharden.model.calls import ModelCalls
from planharden.plan.subject import Subject
from planharden.review.context import ReviewContext
from planharden.review.decision_records.load import RelevantRecords, entry_of
from planharden.review.prepare import RoundInput, prepare
from planharden.review.run_editor import run_editor
from planharden.review.run_panel import PanelResult, run_panel

_UNCHANGED = "it does not follow from what changed; `/harden fresh` reviews the whole plan again"


async def with_critics(
    subject: Subject,
    context: ReviewContext,
    earlier: Report,
    repo_files: RepoFiles | None,
    calls: ModelCalls,
    decisions: RelevantRecords,
) -> Report:
    inputs = await prepare(subject, context, calls, repo_files, earlier, decisions)
    panel = await run_panel(inputs)
    sifted = await run_editor(panel, inputs)
    calls.finish()

    edited, report = sifted.edited, earlier.next_round(subject.digest != earlier.digest or bool(panel.answered))
    findings, new = join(earlier.findings, edited.findings, subject.digest)
    if edited.fixed is not None:
        findings = [rechecked(finding, edited.fixed, edited.still, subject) for finding in findings]
    report = replace(
        report,
        findings=(
            *findings,
            *(replace(finding, round=report.round) for finding in new if _may_be_raised(finding, inputs)),
        ),
        suppressed=tuple(
            f for f in join(earlier.findings, edited.suppressed, subject.digest)[1] if _may_be_raised(f, inputs)
        ),
        dropped=(
            *edited.dropped,
            *(dropped(f, "unchanged", _UNCHANGED) for f in new if not _may_be_raised(f, inputs)),
        ),
        baseline="" if context.terms.options.fresh else earlier.baseline,
        ledger=panel.ledger,
        narrowed=panel.narrowed or context.setup.lacks_own_critics,
        funnel=sifted.funnel,
        usage=calls.usage,
        hold=holds.STOPPED if panel.stopped else panel.hold,
        notices=tuple(panel.notices),
        announcements=tuple(edited.notices),
        sound=sifted.sound,
        breaks=_breaks(panel, inputs),
    )
    return report.after(earlier, panel.answered) if subject.digest == earlier.digest else report


def _may_be_raised(finding: Finding, inputs: RoundInput) -> bool:
    """A review ends because a critic may not come back with more about text that it has passed."""
    changes = [inputs.since.get(critic) for critic in finding.critics]
    unseen = {excerpt.record.name for excerpt in inputs.decisions.unseen(entry_of(inputs.earlier))}
    if finding.critics == (DECISIONS,) and unseen.isdisjoint(finding.records):
        changes = [inputs.since_records]
    return finding.severity == "critical" or any(delta is None or delta.explains(finding) for delta in changes)


def _breaks(panel: PanelResult, inputs: RoundInput) -> tuple[Break, ...]:
    """Those found before stand for as long as the resolution still says what broke them."""
    claimed = [claim for result in panel.results if result.answer for claim in result.answer.broken_premises]
    before = [BrokenPremise(ticket=b.ticket, premise=b.premise, resolution=b.resolution) for b in inputs.earlier.breaks]
    return verified_breaks(before + claimed, inputs.subject)
