"""Reports as JSON, for programs."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from planharden.findings.finding import Finding
from planharden.findings.report import Report
from planharden.render.phrases import notices

# The public fields, in their order. A field that is added to a type stays private until it is listed here.
_FINDING = (
    *("id", "critics", "path", "anchor", "section", "start_line", "end_line", "quote", "severity", "confidence"),
    *("category", "title", "explanation", "suggestion", "evidence", "edit", "votes", "by_check", "rethink"),
    *("conflict", "lowered", "concern", "weighty", "exclusion", "records", "write_up", "returns", "mended_by"),
    *("settled", "state", "round"),
)
_LEDGER_ENTRY = ("critic", "status", "model", "reason", "detail")
_COMPARISON = ("plan", "source", "revision", "issue", "rows", "left", "ticked", "unread")


def reports_json(reports: Sequence[Report], **more: str) -> str:
    return as_json({"reports": [_report(report) for report in reports], **more})


def bounded_json(reports: Sequence[Report], most_bytes: int) -> str:
    """On one line, with the least serious findings left out, and counted, if it must be."""
    whole = [_report(report) for report in reports]
    kept = max((len(report["findings"]) for report in whole), default=0)
    text = json.dumps({"version": 1, "reports": whole}, ensure_ascii=False)
    while len(text.encode()) > most_bytes:
        brief = [
            {"subject": r["subject"], "verdict": r["verdict"], "findings_left_out": max(0, len(r["findings"]) - kept)}
            | {"findings": [{k: v for k, v in f.items() if k != "votes"} for f in r["findings"][:kept]]}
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
        "ledger": [_listed(entry, _LEDGER_ENTRY) for entry in report.ledger],
        "usage": asdict(report.usage),
        "run": asdict(report.run) if report.run else None,
        "graph": [asdict(node) for node in report.graph],
        "broken_premises": [asdict(broken) for broken in report.breaks],
        "answered_by": report.agents,
        "narrowed": report.narrowed,
        "funnel": asdict(report.funnel),
        "notices": notices(report),
        "notes": report.notes,
        "sound": [asdict(praise) for praise in report.sound],
    } | ({"comparison": _listed(report.comparison, _COMPARISON)} if report.comparison else {})


def _finding(finding: Finding) -> dict[str, Any]:
    edit = finding.edit and {
        "start_line": finding.edit.start_line,
        "end_line": finding.edit.end_line,
        "old": "".join(f"{line}\n" for line in finding.edit.before),
        "new": "".join(f"{line}\n" for line in finding.edit.after),
    }
    return _listed(finding, _FINDING) | {"edit": edit, "triage": finding.triage}


def _listed(value: Any, names: Sequence[str]) -> dict[str, Any]:
    fields = asdict(value)
    return {name: fields[name] for name in names}
