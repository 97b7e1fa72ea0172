"""The shapes that the dashboard draws: bars of spending, and a plan's lines with their findings."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from planharden.findings.finding import Finding, Severity, rank
from planharden.findings.report import Report
from planharden.plan.multi_file import part_name

# A finding on a long passage is shown this near its start.
_LINES_BEFORE_A_NOTE = 3


@dataclass(frozen=True)
class Chart:
    days: list[tuple[date, float]]
    budget: float

    @property
    def top(self) -> float:
        """A budget far above the spending is left off, as it would flatten every bar."""
        most = max(0.05, *(dollars for _, dollars in self.days))
        return (max(most, self.budget) if self.budget <= 3 * most else most) * 1.12

    @property
    def ticks(self) -> list[float]:
        """Round amounts, at most five of them."""
        power = 10 ** math.floor(math.log10(self.top / 5))
        step = next(power * times for times in (1, 2, 5, 10) if self.top / (power * times) <= 5)
        return [step * n for n in range(int(self.top / step) + 1)]

    @property
    def today(self) -> float:
        return self.days[-1][1]

    @property
    def total(self) -> float:
        return sum(dollars for _, dollars in self.days)


def chart(spent: Mapping[date, float], today: date, days: int, budget: float) -> Chart:
    return Chart([(day, spent.get(day, 0.0)) for day in (today - timedelta(n) for n in reversed(range(days)))], budget)


@dataclass(frozen=True)
class ShownLine:
    number: int
    text: str
    # That of the worst finding on this line, or empty.
    severity: str
    notes: list[Finding]


def annotated(report: Report) -> tuple[dict[str, list[ShownLine]], list[Finding]]:
    """Each file's lines; and the findings that are no longer at any of them."""
    files, placed = {}, set()
    for name, text in report.texts.get(report.digest, {}).items():
        lines = text.removesuffix("\n").split("\n")
        own = [f for f in report.counting if part_name(report.subject, f.path) == name and f.start_line <= len(lines)]
        severities: dict[int, Severity] = {}
        notes: dict[int, list[Finding]] = {}
        for finding in sorted(own, key=rank):
            last = min(finding.end_line, len(lines))
            severities = dict.fromkeys(range(finding.start_line, last + 1), finding.severity) | severities
            notes.setdefault(max(1, min(last, finding.start_line + _LINES_BEFORE_A_NOTE)), []).append(finding)
            placed.add(finding.id)
        files[name] = [ShownLine(n, line, severities.get(n, ""), notes.get(n, [])) for n, line in enumerate(lines, 1)]
    return files, [finding for finding in report.findings if finding.id not in placed]
