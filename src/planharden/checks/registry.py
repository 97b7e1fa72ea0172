"""The checks that need no model."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from itertools import islice

from planharden.checks.broken_reference import broken_references
from planharden.checks.missing_file import missing_files
from planharden.checks.open_question import open_questions
from planharden.checks.paths.files import RepoFiles
from planharden.checks.secret import secrets
from planharden.checks.wayfinder_map import map_problems
from planharden.findings.finding import Finding
from planharden.plan.subject import Subject

_CHECKS: dict[str, Callable[[Subject, RepoFiles | None], Iterable[Finding]]] = {
    "missing-file": lambda subject, repo_files: missing_files(subject, repo_files) if repo_files else (),
    "broken-reference": broken_references,
    "secret": lambda subject, _: secrets(subject),
    "open-question": lambda subject, _: open_questions(subject),
    "wayfinder": lambda subject, _: map_problems(subject),
}
# A map is vague on purpose, and a ticket is an open question.
_FOR_WAYFINDER = ("secret", "wayfinder")
CHECK_NAMES = tuple(_CHECKS)
# Placing a finding takes a pass over the outline, and nobody reads more than this of one kind.
MOST_FINDINGS = 50


def run_checks(subject: Subject, repo_files: RepoFiles | None, switched_off: Collection[str]) -> list[Finding]:
    findings: list[Finding] = []
    for name, check in _CHECKS.items():
        if name not in switched_off and (name in _FOR_WAYFINDER or not subject.is_wayfinder):
            found = list(islice(check(subject, repo_files), MOST_FINDINGS + 1))
            if len(found) > MOST_FINDINGS:
                more = f"The {name} check stopped at its limit of {MOST_FINDINGS} findings; the plan has more."
                found[-2:] = [replace(found[-2], explanation=f"{found[-2].explanation} {more}")]
            findings += found
    return findings
