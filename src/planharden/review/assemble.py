"""Makes the report of a round from what the critics and the editor said, and what was known before."""

from dataclasses import replace

from planharden.findings import holds
from planharden.findings.across_pushes.match import join, rechecked
from planharden.findings.finding import Finding, dropped
from planharden.findings.from_critics.schema import BrokenPremise
from planharden.findings.report import Break, Report
from planharden.findings.settling.rulings import folded
from planharden.findings.ticket_graph import verified_breaks
from planharden.review.decision_records.critic import cites_only_known_records
from planharden.review.prepare import RoundInput
from planharden.review.run_editor import EditorResult
from planharden.review.run_panel import PanelResult
from planharden.review.standing import panel_of

_UNCHANGED = "it does not follow from what changed; `/harden fresh` reviews the whole plan again"


def assemble(inputs: RoundInput, panel: PanelResult, result: EditorResult) -> Report:
    subject, context, earlier = inputs.subject, inputs.context, inputs.earlier
    edited, report = result.edited, earlier.next_round(subject.digest != earlier.digest or bool(panel.answered))
    settled = (finding.quote for finding in earlier.findings if finding.is_settled and edited.findings)
    gone = {quote for quote in settled if not any(document.find(quote) for document in subject.documents)}
    joined = join(earlier.findings, edited.findings, subject.digest, gone)
    findings, new = joined.carried, joined.new
    if edited.fixed is not None:
        findings = [rechecked(finding, edited.fixed, edited.still, earlier, subject) for finding in findings]
    report = replace(
        report,
        findings=(
            *findings,
            *(replace(folded(finding), round=report.round) for finding in new if _may_be_raised(finding, inputs)),
        ),
        suppressed=tuple(
            f for f in join(earlier.findings, edited.suppressed, subject.digest).new if _may_be_raised(f, inputs)
        ),
        dropped=(
            *edited.dropped,
            *joined.absorbed,
            *(dropped(f, "unchanged", _UNCHANGED) for f in new if not _may_be_raised(f, inputs)),
        ),
        baseline="" if context.request.options.fresh else earlier.baseline,
        ledger=panel.ledger,
        panel=panel_of(context.setup),
        narrowed=panel.narrowed or context.setup.lacks_own_critics,
        funnel=result.funnel,
        usage=inputs.calls.usage,
        hold=holds.STOPPED if panel.stopped else panel.hold,
        notices=tuple(panel.notices),
        announcements=(*edited.notices, *joined.announcements),
        sound=result.sound,
        breaks=_breaks(panel, inputs),
    )
    if inputs.unread and panel.answered:
        report = replace(report, text_only=True, grounding=holds.without_repository(holds.TEXT_ALONE, inputs.unread))
    return report.after(earlier, panel.answered) if subject.digest == earlier.digest else report


def _may_be_raised(finding: Finding, inputs: RoundInput) -> bool:
    """A review ends because a critic may not come back with more about text that it has passed."""
    changes = [inputs.since.get(critic) for critic in finding.critics]
    if cites_only_known_records(finding, inputs.decisions, inputs.earlier):
        changes = [inputs.since_records]
    return finding.severity == "critical" or any(delta is None or delta.explains(finding) for delta in changes)


def _breaks(panel: PanelResult, inputs: RoundInput) -> tuple[Break, ...]:
    """Those found before stand for as long as the resolution still says what broke them."""
    claimed = [claim for call in panel.results if call.answer for claim in call.answer.broken_premises]
    before = [BrokenPremise(ticket=b.ticket, premise=b.premise, resolution=b.resolution) for b in inputs.earlier.breaks]
    return verified_breaks(before + claimed, inputs.subject)
