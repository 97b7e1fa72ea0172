"""Reports as JSON, for programs."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from planharden.findings.finding import Finding
from planharden.findings.report import Report


def reports_json(reports: Sequence[Report]) -> str:
    return as_json({"reports": [_report(report) for report in reports]})


def as_json(fields: dict[str, Any]) -> str:
    return json.dumps({"version": 1, **fields}, indent=2, ensure_ascii=False)


def _report(report: Report) -> dict[str, Any]:
    return {
        "subject": report.subject,
        "kind": report.kind,
        "revision": report.revision,
        "verdict": report.verdict,
        "not_reviewed": asdict(report.hold) if report.hold else None,
        "findings": [_finding(finding) for finding in report.findings],
        "suppressed": [_finding(finding) for finding in report.suppressed],
        "dropped": [asdict(drop) for drop in report.dropped],
        "ledger": [_without(asdict(entry), "saw", "asked_as") for entry in report.ledger],
        "usage": asdict(report.usage),
        "notices": report.notices,
        "notes": report.notes,
        "sound": [asdict(praise) for praise in report.sound],
    }


def _finding(finding: Finding) -> dict[str, Any]:
    edit = finding.edit and {
        "start_line": finding.edit.start_line,
        "end_line": finding.edit.end_line,
        "old": "".join(f"{line}\n" for line in finding.edit.before),
        "new": "".join(f"{line}\n" for line in finding.edit.after),
    }
    return asdict(finding) | {"edit": edit}


def _without(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names}
