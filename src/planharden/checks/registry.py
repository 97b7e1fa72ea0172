"""Runs the checks that need no model."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from importlib import import_module
from itertools import islice
from typing import get_args

from planharden.checks.check import Check
from planharden.checks.paths.files import RepoFiles
from planharden.config.repository import ClaimCheck, FreeCheck
from planharden.findings.across_pushes.match import CheckResult
from planharden.findings.finding import Finding
from planharden.plan.subject import Subject
from planharden.ports.repository import Tree

_CHECKS: list[tuple[str, Check]] = [
    (name, check)
    for name in get_args(FreeCheck)
    for check in import_module(f"planharden.checks.{name.replace('-', '_')}").CHECKS
]
# Placing a finding takes a pass over the outline, and nobody reads more than this of one kind.
MOST_FINDINGS = 50


def run_checks(subject: Subject, repo_files: RepoFiles | None, switched_off: Collection[str]) -> list[CheckResult]:
    """Gives a result for each check that could run."""
    return [
        _result(name, check, subject, repo_files or RepoFiles(Tree()))
        for name, check in _CHECKS
        if name not in switched_off and (repo_files or not check.needs_repository)
    ]


def rests_on_the_repository(finding: Finding) -> bool:
    rules = [(name, check.rule) for name, check in _CHECKS if check.needs_repository]
    rules += [(name, "") for name in get_args(ClaimCheck)]
    return finding.by_check and (finding.critics[0], finding.rule) in rules


def _result(name: str, check: Check, subject: Subject, repo_files: RepoFiles) -> CheckResult:
    return limited_result(name, check.find(subject, repo_files) if subject.kind in check.subjects else (), check.rule)


def limited_result(name: str, findings: Iterable[Finding], rule: str = "", is_partial: bool = False) -> CheckResult:
    """A partial result, like one that is cut here, does not show that an earlier finding is fixed."""
    found = list(islice(findings, MOST_FINDINGS + 1))
    is_cut = len(found) > MOST_FINDINGS
    if is_cut:
        more = f"The {name} check stopped at its limit of {MOST_FINDINGS} findings; the plan has more."
        found[-2:] = [replace(found[-2], explanation=f"{found[-2].explanation} {more}")]
    return CheckResult(name, [replace(finding, rule=rule) for finding in found], rule, is_cut=is_cut or is_partial)
