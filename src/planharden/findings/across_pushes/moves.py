"""Follows a plan to its new name, and a finding's passage to another plan."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from planharden.findings.finding import Finding, position
from planharden.findings.report import Report
from planharden.plan.quotes import QuoteIndex
from planharden.plan.subject import Subject
from planharden.text.strings import split_lines

_SAME_PLAN = 0.5


def renamed(left: Sequence[Report], newcomers: Mapping[str, Subject]) -> dict[str, Report]:
    """GitHub shows a file that was added and then renamed as simply added, so it is known by its text."""
    pairs = [(_likeness(report, new), name, n) for name, new in newcomers.items() for n, report in enumerate(left)]
    matches: dict[str, Report] = {}
    for likeness, name, index in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= _SAME_PLAN and name not in matches and left[index] not in matches.values():
            matches[name] = left[index]
    return matches


def with_moved_findings(
    reports: Mapping[str, Report], gone: Sequence[Report], subjects: Mapping[str, Subject]
) -> dict[str, Report]:
    """A finding goes with its passage, and keeps its id. Where the passage was copied, only a dismissal is shared.

    `reports` has an earlier report for each subject, and `gone` those of the plans that have left.
    """
    findings = {name: list(report.findings) for name, report in reports.items()}
    before = {name: _index(report) for name, report in reports.items() if report.digest != subjects[name].digest}
    for source, report in [*reports.items(), *(("", report) for report in gone)]:
        for finding in (
            f for f in report.findings if not (f.by_check and f.state == "fixed") and before.keys() - {source}
        ):
            stays = source in subjects and any(d.find(finding.quote) for d in subjects[source].documents)
            for name in (name for name in before if name != source and (finding.is_settled or not stays)):
                if (arrived := _arrived(finding, subjects[name], before[name], subjects.get(source))) is None:
                    continue
                findings[name].append(replace(arrived, id="") if stays else arrived)
                if not stays:
                    findings[source] = [other for other in findings.get(source, ()) if other is not finding]
                    break
    return {name: replace(report, findings=tuple(findings[name])) for name, report in reports.items()}


def _arrived(finding: Finding, subject: Subject, before: QuoteIndex, source: Subject | None) -> Finding | None:
    """At its quote, or if that was reworded on the way, at its heading. Either must be new in this plan."""
    for document in subject.documents:
        if (places := document.find(finding.quote)) and not before.find(finding.quote):
            return replace(finding, **position(document, *places[0]))
    if (finding.by_check and not finding.is_settled) or not finding.section or before.find(finding.section):
        return None
    if source and any(document.find(finding.section) for document in source.documents):
        return None
    headed = ((d, a) for d in subject.documents for a in d.plan.anchors if a.title == finding.section)
    return next((replace(finding, **position(d, a.start_line, a.start_line)) for d, a in headed), None)


def _index(report: Report) -> QuoteIndex:
    return QuoteIndex([line for text in report.texts.get(report.digest, {}).values() for line in split_lines(text)])


def _likeness(report: Report, subject: Subject) -> float:
    """The share of its lines, or failing those of its findings' quotes, that the subject has."""
    if report.digest == subject.digest:
        return 2.0
    text = "\n".join(document.text for document in subject.documents)
    lines = {line for was in report.texts.get(report.digest, {}).values() for line in was.split("\n") if line.strip()}
    if lines:
        return len(lines.intersection(text.split("\n"))) / len(lines)
    quoted = [any(document.find(finding.quote) for document in subject.documents) for finding in report.findings]
    return sum(quoted) / max(1, len(quoted))
