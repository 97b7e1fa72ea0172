"""Wayfinder's maps and tickets, as people write them in issues."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from planharden.plan.formats.visible_text import without_comments
from planharden.plan.outline.vocabulary import CHECKBOX, normal
from planharden.plan.types import Anchor, Plan

Part = Literal["destination", "notes", "decisions", "unspecified", "out of scope"]


_HEADINGS: dict[Part, tuple[str, ...]] = {
    "destination": ("destination",),
    "notes": ("notes",),
    "decisions": ("decisions so far", "decisions"),
    "unspecified": ("not yet specified", "fog"),
    "out of scope": ("out of scope",),
}
_REPOSITORY = r"([\w.-]{1,100}+/[\w.-]{1,100}+)"
_REFERENCE = re.compile(rf"(?:https?://[^/\s]+/{_REPOSITORY}/issues/|\b{_REPOSITORY}#|(?<![\w&/])#)(\d{{1,9}})\b")
_PARENT_LINE = re.compile(r"\W*(?:part of|parent|(?:wayfinder )?map|child of|belongs to)\b", re.IGNORECASE)
_BLOCKED_LINE = re.compile(r"\W*blocked[ -]by\b", re.IGNORECASE)
# A heading or a label of that one word: "Decision criteria" is part of the question.
_ANSWER = re.compile(
    r"[#*_ ]*(?:final )?(?:answer|resolution|decision)[*_ ]*(?:\([^()]*\)[*_ ]*)?(?::|$)", re.IGNORECASE
)
_TASK = re.compile(rf"\s*[-*+] {CHECKBOX}")

Reference = tuple[str, int]
"""A repository's name in lower case, and an issue's number."""


@dataclass(frozen=True, kw_only=True)
class Issue:
    repository: str
    number: int
    title: str
    body: str
    author: str = ""
    labels: tuple[str, ...] = ()
    is_open: bool = True
    # Closed as not planned, or as a duplicate.
    abandoned: bool = False
    # None where the server does not say.
    blocker_count: int | None = None
    sub_issue_count: int = 0

    @property
    def reference(self) -> Reference:
        return self.repository.lower(), self.number

    def name_in(self, repository: str) -> str:
        return (
            f"#{self.number}" if self.repository.lower() == repository.lower() else f"{self.repository}#{self.number}"
        )


@dataclass(frozen=True)
class Ticket:
    """One of a map's tickets. `name` is how the map refers to it."""

    issue: Issue
    name: str
    blockers: tuple[Issue, ...] = ()

    @property
    def status(self) -> Literal["done", "ready", "blocked"]:
        return "done" if not self.issue.is_open else "blocked" if any(b.is_open for b in self.blockers) else "ready"


@dataclass(frozen=True, kw_only=True)
class WayfinderContext:
    """What surrounds a map or a ticket. Critics read it as evidence, and no finding anchors in it."""

    repository: str = ""
    # The map of a ticket, or the map itself.
    map: Issue | None = None
    tickets: tuple[Ticket, ...] = ()
    # References in a map's decisions that lead nowhere.
    missing: tuple[Reference, ...] = ()
    # Texts by the name under which a critic cites them.
    evidence: tuple[tuple[str, str], ...] = ()
    has_resolution: bool = False
    # A typed ticket that nobody asked about: one call, and a comment only if something is found.
    quiet: bool = False
    notices: tuple[str, ...] = ()


def uncommented(text: str) -> list[str]:
    """Its lines, with what a template left in HTML comments blanked."""
    return without_comments(text.replace("\r\n", "\n")).split("\n")


def section(plan: Plan, part: Part) -> Anchor | None:
    titles = ((normal(found.title), found) for found in plan.sections)
    return next((s for title, s in titles if any(f"{title} ".startswith(f"{name} ") for name in _HEADINGS[part])), None)


def lines_of(text: str, plan: Plan, part: Part) -> list[tuple[int, str]]:
    """The lines of a section that say something, with their numbers."""
    found, lines = section(plan, part), uncommented(text)
    numbers = range(found.start_line + 1, found.end_line + 1) if found else ()
    return [(number, lines[number - 1]) for number in numbers if lines[number - 1].strip()]


def holds_answer(body: str) -> bool:
    """Whether words follow an answer's heading or label, before the next section."""
    lines = [line for line in uncommented(body) if re.search(r"[^\W_]", line)]
    for line, following in zip(lines, [*lines[1:], "# "], strict=False):
        if opening := _ANSWER.match(line):
            depth = len(line) - len(line.lstrip("#")) or 6
            if line[opening.end() :].strip("*_ ") or not re.match(rf"#{{1,{depth}}} ", following):
                return True
    return False


def references(line: str, repository: str) -> list[Reference]:
    return [((url or short or repository).lower(), int(number)) for url, short, number in _REFERENCE.findall(line)]


def parents_named(issue: Issue) -> list[Reference]:
    """From a line such as "Part of #12", or one that is only an issue's address."""
    lines = [line for line in uncommented(issue.body) if _PARENT_LINE.match(line) or _REFERENCE.fullmatch(line.strip())]
    return [reference for line in lines for reference in references(line, issue.repository)[:1]]


def blockers_named(issue: Issue) -> Iterator[Reference]:
    """From a "Blocked by:" line, or the list below one."""
    listing = False
    for line in filter(str.strip, uncommented(issue.body)):
        opens = bool(_BLOCKED_LINE.match(line))
        listing = opens or (listing and line.lstrip()[0] in "-*+")
        if listing:
            yield from references(line, issue.repository)
        listing = listing and not (opens and references(line, issue.repository))


def tasks_listed(issue: Issue) -> list[Reference]:
    tasks = filter(_TASK.match, uncommented(issue.body))
    return [reference for line in tasks for reference in references(line, issue.repository)[:1]]
