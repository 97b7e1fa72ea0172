"""Reads state that was stored before findings had keys, ledger entries had codes, and reports said what they rest on.

The sentences here are those of that release, and must not follow any later rewording.
"""

import re
from dataclasses import replace

from planharden.findings.finding import Finding
from planharden.findings.report import Exclusion, LedgerEntry, Report

_KEYS = {
    "collision": re.compile(r"Collides with pull request (\d+): `([^`]*)"),
    "stale": re.compile(r"`([^`]*)"),
    "missing-file": re.compile(r"`([^`]*)` is not in the repository"),
    "verify": re.compile(r"(?:Excluded by the plan|No step asks for this): (.*)"),
}
_CODES: dict[str, Exclusion] = {"left out by the command": "left-out", "not for a typed ticket": "not-asked"}


def upgraded(report: Report) -> Report:
    unread = bool(report.grounding) and "none of the folders that it names" not in report.grounding
    return replace(
        report,
        findings=tuple(map(_with_key, report.findings)),
        ledger=tuple(map(_with_code, report.ledger)),
        text_only=unread and any(entry.answered for entry in report.ledger),
    )


def _with_key(finding: Finding) -> Finding:
    if finding.by_check and finding.title.startswith("The link to `"):
        return replace(finding, rule="link")
    pattern = _KEYS.get(finding.critics[0]) if finding.by_check or finding.about else None
    match = pattern and pattern.match(finding.title)
    return replace(finding, key=" ".join(match.groups())) if match else finding


def _with_code(entry: LedgerEntry) -> LedgerEntry:
    return next((replace(entry, code=code) for words, code in _CODES.items() if entry.reason.startswith(words)), entry)
