"""The last line of `review --auto`, for calling scripts."""

from collections.abc import Sequence

from planharden.findings.report import Report
from planharden.render.escape import printable
from planharden.text.strings import shorten


def auto_score(reports: Sequence[Report]) -> str:
    holds = [report.hold.reason for report in reports if report.hold]
    failed = [entry.critic for report in reports for entry in report.failures]
    if holds or failed:
        return auto_error(f"no valid answer from {', '.join(failed)}" if failed else f"not reviewed: {holds[0]}")
    if all(report.verdict == "ready" for report in reports):
        return "[AUTO-SCORE: clean]"
    critics = sorted({critic for report in reports for finding in report.counting for critic in finding.critics})
    return f"[AUTO-SCORE: weak — {', '.join(critics)}]"


def auto_error(reason: str) -> str:
    return f"[AUTO-SCORE: error — {shorten(printable(reason), 300).replace('[', '(').replace(']', ')')}]"
