"""Starts the claim checks on a plan, and sorts their results into what the author and the lead are told."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import get_args

from planharden.checks.claims.already_exists import AlreadyThere
from planharden.checks.claims.inquiry import CodeSeen, Doubt, Inquiry, Unjudged, Upheld
from planharden.checks.claims.mentions import PlanText
from planharden.checks.claims.missing_dependency import MissingDependencies
from planharden.checks.claims.still_imported import StillImported
from planharden.checks.claims.unknown_command import UnknownCommands
from planharden.checks.claims.unknown_name import UnknownNames
from planharden.checks.claims.wrong_citation import WrongCitations
from planharden.checks.paths.files import RepoFiles
from planharden.checks.registry import MOST_FINDINGS, limited_result
from planharden.config.repository import ClaimCheck
from planharden.findings.across_pushes.match import CheckResult
from planharden.findings.finding import Finding
from planharden.findings.report import Confirmed
from planharden.plan.subject import Subject

_INQUIRIES: dict[ClaimCheck, type[Inquiry]] = {
    "unknown-name": UnknownNames,
    "missing-dependency": MissingDependencies,
    "wrong-citation": WrongCitations,
    "already-exists": AlreadyThere,
    "unknown-command": UnknownCommands,
    "still-imported": StillImported,
}
_MOST_FACTS = 20


@dataclass(frozen=True)
class Audit:
    results: list[CheckResult] = field(default_factory=list)
    # For the lead alone.
    facts: tuple[str, ...] = ()
    # None where no claim check ran.
    confirmed: Confirmed | None = None


def open_inquiries(subject: Subject, files: RepoFiles, switched_off: Collection[str]) -> dict[str, Inquiry]:
    names = [name for name in get_args(ClaimCheck) if name not in switched_off]
    if subject.is_wayfinder or not names:
        return {}
    plan = PlanText(subject, files)
    return {name: _INQUIRIES[name](plan) for name in names}


def audit_of(subject: Subject, files: RepoFiles, inquiries: Mapping[str, Inquiry], seen: CodeSeen) -> Audit:
    if not inquiries:
        return Audit()
    results, facts, upheld, titles = [], list[str](), set[Upheld](), set[str]()
    for name, inquiry in inquiries.items():
        found, is_partial = list[Finding](), inquiry.plan.is_cut
        for result in inquiry.results(seen):
            if isinstance(result, Doubt):
                facts.append(result.fact)
            elif isinstance(result, Upheld):
                upheld.add(result)
            elif isinstance(result, Unjudged):
                is_partial = True
            elif result.title not in titles:
                titles.add(result.title)
                found.append(result)
                if len(found) > MOST_FINDINGS:
                    break
        results.append(limited_result(name, found, is_partial=is_partial))
    named = {(file.path, document.path) for document in subject.documents for file in document.plan.files}
    existing = {paths[0] for each in named if (paths := files.candidates(*each))} - {d.path for d in subject.documents}
    kinds = [claim.kind for claim in upheld]
    confirmed = Confirmed(len(existing), kinds.count("name"), kinds.count("dependency"), kinds.count("command"))
    return Audit(results, tuple(dict.fromkeys(facts))[:_MOST_FACTS], confirmed)
