"""Tells a safe edit from a decision. An edit may become a decision, and never the reverse."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from planharden.findings.edits.combine import Change, gather
from planharden.findings.edits.safety import concern, touched_exclusion
from planharden.findings.finding import Edit, Finding, WriteUp, rank
from planharden.findings.report import Report
from planharden.plan.subject import Subject

_BY_CATEGORY = {"scope": "it changes the plan's scope", "product": "it changes what users see"}


@dataclass(frozen=True)
class Guards:
    # Sections that the configuration protects or a command has locked.
    protected: tuple[str, ...] = ()
    # Technologies that the repository has already, and so are no new dependency.
    known: Collection[str] = ()

    @property
    def key(self) -> str:
        return "|" + "|".join(sorted(self.protected))


def triaged(findings: Iterable[Finding], subject: Subject, guards: Guards) -> list[Finding]:
    """Examining an edit parses the whole plan, so one that several findings offer is examined once."""

    @cache
    def examined(path: str, edit: Edit) -> str:
        document = subject.document(path)
        return concern(edit, document, guards.protected, guards.known) if document else ""

    return [_triaged(finding, subject, guards, examined) for finding in findings]


def _triaged(finding: Finding, subject: Subject, guards: Guards, examined: Callable[[str, Edit], str]) -> Finding:
    document = subject.document(finding.path)
    if finding.vetted == guards.key or finding.state not in ("open", "skipped") or document is None:
        return finding
    edit = finding.edit
    excluded = finding.exclusion or touched_exclusion(document, finding.start_line, finding.end_line)
    excluded = excluded or (touched_exclusion(document, edit.start_line, edit.end_line) if edit else "")
    reason = (
        finding.concern
        or ("it touches what the plan excludes" if excluded and not finding.by_check else "")
        or (examined(finding.path, edit) if edit else "")
        or _BY_CATEGORY.get(finding.category, "")
    )
    return replace(finding, concern=reason, exclusion=excluded, vetted=guards.key)


def wanted_changes(report: Report, subject: Subject) -> list[Change]:
    """What should be on offer: safe and accepted edits, disjoint. Under `rethink`, nothing."""
    offered = [finding for finding in sorted(report.findings, key=rank) if finding.suggestible]
    return [] if report.findings_verdict == "rethink" else gather(subject, offered)[0]


def open_decisions(reports: Sequence[Report]) -> list[tuple[Report, Finding]]:
    """Worst first; those that were skipped come last."""
    found = [(r, f) for r in reports for f in r.counting if f.triage == "decision" and f.state != "accepted"]
    return sorted(found, key=lambda pair: (pair[1].state == "skipped", rank(pair[1])))


def write_up_of(finding: Finding) -> WriteUp:
    """Where the editor wrote none, the finding's own advice, with no opinion."""
    return finding.write_up or WriteUp(after="" if finding.conflict else finding.suggestion)
