"""Design documents and RFCs. They argue for a choice, so a list in one is not a list of steps."""

import re
from dataclasses import replace

from planharden.plan.subject import Document, Subject, without_steps

_KIND = r"(?:rfcs?|rfds?|adrs?|designs?|proposals?|keps?|peps?|architecture|entwurf|conception|diseño|设计|設計|설계)"
_IN_PATH = re.compile(rf"(?:^|[/_. -]){_KIND}(?:$|[/_.\d -])", re.IGNORECASE)
_IN_TITLE = re.compile(rf"^\W*{_KIND}(?:[\s-]*\d|\s*:| doc)|{_KIND}(?: doc(?:ument)?)?\W*$", re.IGNORECASE)
_ARGUING = re.compile(
    r"motivation|alternatives?|drawbacks|trade-?offs|prior art|rationale|unresolved questions|detailed design"
    r"|options considered|considered options|consequences|propos(?:al|ed (?:design|solution))",
    re.IGNORECASE,
)
_STEPS = re.compile(r"\b(?:steps?|tasks?|to-?dos?)\b", re.IGNORECASE)


def as_design(subject: Subject) -> Subject:
    documents = tuple(without_steps(document) for document in subject.documents)
    return replace(subject, documents=documents, is_design=True)


def reads_like_a_design(document: Document) -> bool:
    """By its name or its headings. One that calls its parts steps or tasks is a plan, whatever else it is."""
    plan = document.plan
    above = [
        section.title
        for step in plan.steps[:1]
        for section in plan.sections
        if section.level > 1 and section.holds(step.start_line)
    ]
    if plan.units or any(map(_STEPS.search, [*above, *(alias for step in plan.steps[:1] for alias in step.aliases)])):
        return False
    arguing = {match[0].lower() for section in plan.sections if (match := _ARGUING.search(section.title))}
    is_named = _IN_PATH.search(document.path) or _IN_TITLE.search(plan.title)
    return bool(is_named) or len(arguing) >= (3 if plan.steps else 2)
