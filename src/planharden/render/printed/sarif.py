"""Reports as SARIF 2.1.0, for GitHub code scanning and for editors."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from planharden.findings.finding import Edit, Finding, Severity, rank
from planharden.findings.report import Report
from planharden.render.phrases import notices

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS: dict[Severity, str] = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
_CHECKS = {
    "missing-file": "The plan relies on a file that is not in the repository",
    "broken-reference": "The plan refers to something that it does not hold",
    "secret": "The plan contains a credential",
    "open-question": "The plan leaves a question open",
}
_NOTHING_MORE_TO_DO = ("checks-only", "too-short")

_Json = dict[str, Any]


def reports_sarif(reports: Sequence[Report]) -> str:
    findings = [finding for report in reports for finding in sorted(report.counting, key=rank)]
    rules = {_rule_id(finding): _rule(finding) for finding in sorted(findings, key=_rule_id)}
    results = [
        _result(finding, list(rules).index(_rule_id(finding)), fingerprint)
        for finding, fingerprint in zip(findings, _fingerprints(findings), strict=True)
    ]
    invocation = {
        "executionSuccessful": not any(map(_errors, reports)),
        "toolExecutionNotifications": [each for report in reports for each in _notifications(report)],
    }
    run = {
        "tool": {"driver": {"name": "planharden", "rules": list(rules.values())}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule_id(finding: Finding) -> str:
    return f"check/{finding.critics[0]}" if finding.by_check else f"critic/{finding.category}"


def _rule(finding: Finding) -> _Json:
    """GitHub asks for both descriptions and for help."""
    if finding.by_check:
        name = finding.critics[0]
        short, full = _CHECKS.get(name, f"The plan fails the {name} check"), f"Found by the {name} check, not a model."
    else:
        name = finding.category
        short, full = f"Plan review: {name}", f"A model-run critic found a problem in the plan, of the kind '{name}'."
    return {
        "id": _rule_id(finding),
        "shortDescription": {"text": short},
        "fullDescription": {"text": full},
        "help": {"text": "Change the plan as the message suggests, then review it again."},
        "properties": {"tags": ["plan", name]},
    }


def _result(finding: Finding, rule_index: int, fingerprint: str) -> _Json:
    said = [finding.title, finding.explanation, finding.suggestion and f"Suggestion: {finding.suggestion}"]
    result: _Json = {
        "ruleId": _rule_id(finding),
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message("\n\n".join(filter(None, said))),
        "locations": [_location(finding.path, finding.start_line, finding.end_line)],
        # The only key that GitHub reads.
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "properties": {
            "id": finding.id,
            "severity": finding.severity,
            "confidence": finding.confidence,
            "critics": finding.critics,
            "anchor": finding.anchor,
        },
    }
    if finding.evidence:
        result["relatedLocations"] = [
            {"id": number, **_location(each.path, each.line, each.line), "message": _message(each.quote or each.path)}
            for number, each in enumerate(finding.evidence, 1)
        ]
    if finding.edit:
        change = {"artifactLocation": _artifact(finding.path), "replacements": [_replacement(finding.edit)]}
        result["fixes"] = [{"description": _message(finding.suggestion or finding.title), "artifactChanges": [change]}]
    return result


def _fingerprints(findings: Sequence[Finding]) -> list[str]:
    """Free of line numbers and of a model's wording, which both change between runs. Twins count in text order."""
    seen: Counter[str] = Counter()
    prints: dict[int, str] = {}
    for index, finding in sorted(enumerate(findings), key=lambda pair: (pair[1].start_line, pair[1].title)):
        parts = [_rule_id(finding), finding.path, " ".join(finding.quote.lower().split()) or finding.anchor]
        digest = hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
        seen[digest] += 1
        prints[index] = f"{digest}:{seen[digest]}"
    return [prints[index] for index in range(len(findings))]


def _replacement(edit: Edit) -> _Json:
    if not edit.after:
        # Only a region that ends on the next line takes the line break with it.
        region = {"startLine": edit.start_line, "startColumn": 1, "endLine": edit.end_line + 1, "endColumn": 1}
        return {"deletedRegion": region}
    region = {"startLine": edit.start_line, "endLine": edit.end_line}
    return {"deletedRegion": region, "insertedContent": {"text": "\n".join(edit.after)}}


def _location(path: str, start_line: int, end_line: int) -> _Json:
    """GitHub wants a line, so what concerns a whole file stands at its first."""
    region = {"startLine": max(start_line, 1), "endLine": max(start_line, end_line, 1)}
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": region}}


def _artifact(path: str) -> _Json:
    return {"uri": PurePath(path).as_uri() if PurePath(path).is_absolute() else quote(path, errors="replace")}


def _message(text: str) -> _Json:
    """In SARIF's plain text, [words](address) is a link and {0} a placeholder. A model may write neither."""
    text = re.sub(r"\](?=\()", "] ", text)
    return {"text": re.sub(r"\{\d+\}", r"{\g<0>}", text)}


def _errors(report: Report) -> list[str]:
    """With any, code scanning refuses the upload, and so keeps the alerts that this run could not look for."""
    held = [report.hold.message] if report.hold and report.held_for not in _NOTHING_MORE_TO_DO else []
    return held + [
        f"The {entry.critic} critic gave no review: {entry.detail or entry.status}" for entry in report.failures
    ]


def _notifications(report: Report) -> Iterator[_Json]:
    notes = [report.hold.message] if report.hold and report.held_for in _NOTHING_MORE_TO_DO else []
    for level, texts in (("error", _errors(report)), ("warning", notices(report)), ("note", notes)):
        for text in texts:
            yield {"level": level, "message": _message(f"{report.subject}: {text}")}
