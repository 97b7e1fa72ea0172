"""Reports as JSON, for programs."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from planharden.findings.finding import Finding
from planharden.findings.report import Report
from planharden.render.words import notices


def reports_json(reports: Sequence[Report]) -> str:
    return as_json({"reports": [_report(report) for report in reports]})


def bounded_json(reports: Sequence[Report], most_bytes: int) -> str:
    """On one line, with the least serious findings left out, and counted, if it must be."""
    whole = [_report(report) for report in reports]
    kept = max((len(report["findings"]) for report in whole), default=0)
    text = json.dumps({"version": 1, "reports": whole}, ensure_ascii=False)
    while len(text.encode()) > most_bytes:
        brief = [
            {"subject": r["subject"], "verdict": r["verdict"], "findings_left_out": max(0, len(r["findings"]) - kept)}
            | {"findings": [_without(finding, "votes") for finding in r["findings"][:kept]]}
            for r in (whole if kept >= 0 else [])
        ]
        text = json.dumps({"version": 1, "shortened": True, "reports": brief}, ensure_ascii=False)
        kept = kept * 3 // 4 if kept else -1
    return text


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
        "ledger": [_without(asdict(entry), "saw", "asked_as", "last_saw", "records") for entry in report.ledger],
        "usage": asdict(report.usage),
        "run": asdict(report.run) if report.run else None,
        "graph": [asdict(node) for node in report.graph],
        "broken_premises": [asdict(broken) for broken in report.breaks],
        "narrowed": report.narrowed,
        "funnel": asdict(report.funnel),
        "notices": notices(report),
        "notes": report.notes,
        "sound": [asdict(praise) for praise in report.sound],
    } | ({"comparison": _without(asdict(report.comparison), "claim", "plan_digest")} if report.comparison else {})


def _finding(finding: Finding) -> dict[str, Any]:
    edit = finding.edit and {
        "start_line": finding.edit.start_line,
        "end_line": finding.edit.end_line,
        "old": "".join(f"{line}\n" for line in finding.edit.before),
        "new": "".join(f"{line}\n" for line in finding.edit.after),
    }
    return _without(
        asdict(finding), "objects", "opposes", "held_in", "vetted", "proposed", "applied", "cause", "about", "lapsed"
    ) | {
        "edit": edit,
        "triage": finding.triage,
    }


def _without(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names}
