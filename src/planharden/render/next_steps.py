"""What is left to do about a review, sorted by how each thing is done."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from planharden.findings.finding import Finding, rank
from planharden.findings.report import Report

# In the order in which they are listed, after those that block.
Remedy = Literal["rethink", "suggestion", "patch", "edit", "decide", "mend", "code"]


@dataclass(frozen=True)
class NextStep:
    action: Remedy
    findings: tuple[Finding, ...]
    is_blocking: bool


def next_steps(
    reports: Sequence[Report], suggested: Collection[str] = (), patched: Collection[str] = ()
) -> list[NextStep]:
    """`suggested` and `patched` are the ids whose edits are on offer in those ways. Minor findings ask for nothing."""
    by_action: dict[Remedy, list[Finding]] = {action: [] for action in get_args(Remedy)}
    blocking: set[Remedy] = set()
    for report in reports:
        due = [f for f in report.counting if f.rethink] or [f for f in report.counting if _asks_for_work(f)]
        for finding in due:
            by_action[action := _action(finding, report, suggested, patched)].append(finding)
            blocking |= {action} if report.is_blocked_by(finding) else set()
    steps = [
        NextStep(action, tuple(sorted(findings, key=rank)), action in blocking)
        for action, findings in by_action.items()
        if findings
    ]
    return sorted(steps, key=lambda step: not step.is_blocking)


def _asks_for_work(finding: Finding) -> bool:
    return not finding.is_minor or finding.state == "accepted"


def _action(finding: Finding, report: Report, suggested: Collection[str], patched: Collection[str]) -> Remedy:
    if finding.rethink:
        return "rethink"
    if report.comparison:
        return "code"
    if finding.suggestible:
        return "suggestion" if finding.id in suggested else "patch" if finding.id in patched else "edit"
    return "decide" if finding.is_a_choice else "mend"
