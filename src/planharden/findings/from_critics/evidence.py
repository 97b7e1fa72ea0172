"""Checks what a finding says of the repository."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from planharden.findings.finding import Evidence
from planharden.findings.from_critics.schema import CitedFile, Claim
from planharden.plan.quotes import QuoteIndex
from planharden.plan.subject import Subject
from planharden.text.strings import shorten

_EXISTS = re.compile(
    r"\b(?:already (?:exists?|implemented|provided|defined|available)|exists? already|duplicates (?:an|the) existing"
    r"|(?:repository|repo|codebase|project) already (?:has|provides|contains|defines))\b",
    re.IGNORECASE,
)
_RECORDS = r"docs/(?:plans|brainstorms|solutions|research|reviews)\b"
_DISPOSING = r"\b(?:delet|remov|renam|mov|split|hid|archiv|untrack|(?:git)?ignor)(?:e|es|ing|ting)?"
_FILLER = (
    r"(?:\s+(?:the|this|that|these|all|old|stale|obsolete|whole|plan|files?|folder|directory|documents?|in|under))*"
)
_DISPOSES_OF_RECORD = re.compile(
    rf"{_DISPOSING}{_FILLER}\s+[`'\"]?(?:\./)?{_RECORDS}|{_RECORDS}\S*\s+(?:to|in) [`'\"]?\.gitignore"
    rf"|{_RECORDS}\S*\s+(?:should|must|can) be (?:deleted|removed|renamed|moved|split|hidden|archived|(?:git)?ignored)",
    re.IGNORECASE,
)
_DISPOSES_OF_PLAN = re.compile(rf"{_DISPOSING} (?:this plan(?: file)?|the plan file)(?:$|[.,;]| into| to | from)", re.I)


@dataclass(frozen=True)
class Cited:
    """The repository's files that this round's claims cite, by the path as it was written."""

    files: Mapping[str, tuple[str, QuoteIndex]] = field(default_factory=dict)
    readable: bool = False


def cited_path(cited: CitedFile) -> str:
    return re.sub(r"(?::\d+(?:-\d+)?|#L\d+.*)$", "", cited.path.strip().strip("`").removeprefix("./"))


def check_evidence(claim: Claim, subject: Subject, cited: Cited) -> tuple[Evidence, ...] | str:
    """What was found of the evidence; or, as a drop's reason, why the claim cannot stand on it."""
    found, in_plan = [], False
    is_about_reuse = claim.category == "reuse" or claim.critic == "codebase"
    for item in claim.evidence:
        path = cited_path(item)
        real_path, index = cited.files.get(path, ("", None))
        places = index.find(item.quote) if index else []
        # A bare path shows that a file is there, and nothing of what it holds.
        about_the_file = not item.quote.strip() and path.rpartition("/")[2] in claim.title + claim.explanation
        if places or (index and about_the_file):
            found.append(Evidence(real_path, shorten(item.quote, 240), places[0][0] if places else 0))
        else:
            in_plan = in_plan or _is_the_plans(path, item.quote, subject) or bool(index and not item.quote.strip())
    if not found and not in_plan and cited.readable and any(item.path.strip() for item in claim.evidence):
        return "evidence-not-found"
    if not found and (claim.exists_already or (is_about_reuse and _EXISTS.search(claim.title))):
        return "no-evidence"
    return tuple(dict.fromkeys(found))[:5]


def disposes_of_a_record(claim: Claim, path: str) -> bool:
    """Plans, research and reviews are a team's memory. Their content may be faulted, but not their existence."""
    advice = claim.suggestion
    return bool(_DISPOSES_OF_RECORD.search(advice) or (re.match(_RECORDS, path) and _DISPOSES_OF_PLAN.search(advice)))


def _is_the_plans(path: str, quote: str, subject: Subject) -> bool:
    created = (file.path for document in subject.documents for file in document.plan.files if file.action == "create")
    if plan := subject.document(path):
        return not quote.strip() or bool(plan.find(quote))
    return any(f"/{path}".endswith(f"/{made}") for made in created)
