"""What a person's word does to a finding. Each of these can be done twice with the same result."""

from collections.abc import Sequence
from dataclasses import replace

from planharden.errors import InputError
from planharden.findings.edits.insert_answer import under_step
from planharden.findings.edits.triage import write_up_of
from planharden.findings.finding import Finding, Settlement, State
from planharden.findings.report import Report
from planharden.findings.settling.reasons import refusal_of
from planharden.plan.subject import Subject
from planharden.text.masking import masked
from planharden.text.strings import shorten

_LONGEST_ANSWER = 2000
_AS_ADVISED, _BY_RESOLVING = "accepted the recommendation to skip it", "resolved its thread"
WITHOUT_A_REASON = (_AS_ADVISED, _BY_RESOLVING)


def accept(finding: Finding, subject: Subject, by: str) -> Finding:
    finding, write_up = _unanswered(finding), write_up_of(finding)
    if write_up.recommendation == "skip":
        return _settled(finding, "dismissed", by, _AS_ADVISED)
    if finding.edit:
        return _settled(finding, "accepted", by)
    if finding.by_check or not write_up.after:
        raise InputError(f"{finding.id} has no edit to accept. Mend the plan, or give your own words with `answer`.")
    return answer(finding, subject, by, write_up.after)


def answer(finding: Finding, subject: Subject, by: str, words: str) -> Finding:
    proposed = finding.proposed or _unanswered(finding).edit
    words = " ".join(masked(words).split())
    if not words or len(words) > _LONGEST_ANSWER:
        raise InputError(
            f"Say what the plan should do, in up to {_LONGEST_ANSWER:,} characters: `/harden answer {finding.id} TEXT`."
        )
    document, line = subject.document(finding.path), finding.start_line
    if document and not subject.is_editable(document):
        document, line = subject.documents[0], len(subject.documents[0].lines)
    edit = under_step(document, line, words) if document else None
    if edit is None:
        raise InputError(
            f"The answer to {finding.id} cannot be placed without repeating a secret. Edit the plan by hand."
        )
    return replace(_settled(finding, "accepted", by, words), edit=edit, proposed=proposed)


def skip(finding: Finding, by: str) -> Finding:
    return _settled(_unanswered(finding), "skipped", by)


def reopen(finding: Finding, report: Report) -> Finding:
    if finding.state == "fixed" and finding.by_check:
        raise InputError(f"{finding.id} is fixed: its check no longer finds it.")
    if finding.precedent and (finding.is_ruled_on or finding.state == "open"):
        finding = replace(finding, precedent=replace(finding.precedent, folds=False, is_undone=True))
    return replace(_unanswered(finding), state="open", settled=None, held_in=report.digest, fix=None, mended_by=())


def dismiss(finding: Finding, by: str, reason: str) -> Finding:
    if refusal := refusal_of(reason):
        raise InputError(f"{finding.id} is not dismissed. {refusal}")
    return _settled(_unanswered(finding), "dismissed", by, reason)


def by_resolving(finding: Finding, by: str) -> Finding:
    """A must-address finding needs a reason, which resolving a thread does not give."""
    is_minor = not finding.must_address and not finding.conflict and finding.counts
    return _settled(_unanswered(finding), "dismissed", by, _BY_RESOLVING) if is_minor else finding


def checked_reason(finding: Finding, handled_in: str) -> Finding:
    """After looking where a dismissal says that the matter is handled. `handled_in` is empty if it was not found."""
    note = f"confirmed in {handled_in}" if handled_in else "planharden could not confirm that it is handled there"
    settled = finding.settled and replace(finding.settled, note=note)
    return replace(finding, state="withdrawn" if handled_in else "dismissed", settled=settled)


def why_not_applied(finding: Finding, report: Report) -> str:
    if not finding.counts:
        return f"it is {finding.state}"
    if report.findings_verdict == "rethink":
        return "the approach needs a rethink first"
    if finding.state != "accepted" and (finding.triage == "decision" or (finding.concern and finding.edit)):
        return "it is a decision that nobody has answered"
    return "" if finding.edit else "it has no edit"


def applied(finding: Finding, by: str) -> Finding:
    return finding if finding.state == "accepted" else _settled(finding, "accepted", by)


def with_finding(reports: Sequence[Report], changed: Finding) -> tuple[Report, ...]:
    """A change that the loop made for several findings is void once one of them no longer wants it."""

    def updated(report: Report) -> Report:
        old = next((finding for finding in report.findings if finding.id == changed.id), None)
        if old is None:
            return report
        findings = [changed if finding.id == changed.id else finding for finding in report.findings]
        if changed.edit != old.edit:
            # The loop saw them mended by the edit that it had.
            findings = [replace(f, mended_by=()) if old.id in f.mended_by else f for f in findings]
        shared = [f.id for f in report.findings if old.edit and (f.path, f.edit) == (old.path, old.edit)]
        if not (report.run and old.id in shared and len(shared) > 1) or (changed.counts and changed.edit == old.edit):
            return replace(report, findings=tuple(findings))
        apart = (
            replace(f, edit=f.proposed, proposed=None) if f.id in shared and f.edit == old.edit else f for f in findings
        )
        return replace(report, findings=tuple(apart), run=None)

    return tuple(map(updated, reports))


def _unanswered(finding: Finding) -> Finding:
    """With the edit that it had before a person answered it."""
    return replace(finding, edit=finding.proposed, proposed=None) if finding.is_answered else finding


def _settled(finding: Finding, state: State, by: str, words: str = "") -> Finding:
    if finding.state == "fixed":
        raise InputError(f"{finding.id} is fixed already.")
    if finding.is_settled and state != "dismissed":
        raise InputError(
            f"{finding.id} is {finding.state}, and stays so. `/harden reopen {finding.id}` brings it back."
        )
    precedent = finding.precedent and replace(finding.precedent, folds=False)
    return replace(finding, state=state, settled=Settlement(by, shorten(masked(words), 300)), precedent=precedent)
