"""Brings findings up to what the checks now report, whichever source the checks belong to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from planharden.findings.across_pushes.match import join
from planharden.findings.finding import Finding, rank
from planharden.findings.report import Report


@dataclass(frozen=True)
class CheckResult:
    """What a check found. One that could not run, or is switched off, has no result, and so fixes nothing."""

    check: str
    findings: Sequence[Finding]
    rule: str = ""
    # The keys of earlier findings about which it could tell nothing this time.
    undecided: Collection[str] = ()
    # It stopped at its limit, so it may not have reached an earlier finding.
    is_cut: bool = False

    def decides(self, finding: Finding) -> bool:
        is_own = finding.by_check and (finding.critics[0], finding.rule) == (self.check, self.rule)
        return is_own and not self.is_cut and finding.key not in self.undecided


def with_checked(report: Report, results: Sequence[CheckResult]) -> Report:
    """A check is exact, so what it decides and no longer reports is fixed."""

    def is_decided(finding: Finding) -> bool:
        return any(result.decides(finding) for result in results)

    earlier = [replace(finding, held_in="") if is_decided(finding) else finding for finding in report.findings]
    carried, new = join(earlier, [finding for result in results for finding in result.findings], report.digest)
    findings = [
        replace(f, state="fixed", edit=None) if f.counts and is_decided(f) and not f.held_in else f for f in carried
    ]
    findings += [replace(finding, round=report.round) for finding in new]
    return replace(report, findings=tuple(sorted(findings, key=rank)))


def switched_off_notices(report: Report, switches: Collection[str]) -> tuple[str, ...]:
    """Says which findings stay open only because their check, one of `switches`, no longer runs."""
    return tuple(
        f"The `{name}` check is switched off, so what it found before stays open until it is dismissed."
        for name in sorted({f.critics[0] for f in report.counting if f.by_check}.intersection(switches))
    )
