"""What code can tell is wrong with a map."""

from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from planharden.checks.check import EVERY_SUBJECT, Check
from planharden.checks.lines import finding
from planharden.findings.finding import Finding, Severity
from planharden.plan.quotes import fold
from planharden.plan.subject import Document, Subject
from planharden.plan.wayfinder import WayfinderContext, lines_of, references, section
from planharden.text.strings import shorten


def map_problems(subject: Subject) -> Iterator[Finding]:
    if subject.kind == "map":
        body = subject.documents[0]
        yield from _unrecorded(body, subject.wayfinder)
        yield from _bad_links(body, subject.wayfinder)
        yield from _stuck(body, subject.wayfinder)


def _unrecorded(body: Document, setting: WayfinderContext) -> Iterator[Finding]:
    lines = [line for part in ("decisions", "out of scope") for _, line in lines_of(body.text, body.plan, part)]
    linked = {reference for line in lines for reference in references(line, setting.repository)}
    recorded, decisions = fold(" ".join(lines)), section(body.plan, "decisions")
    for ticket in setting.tickets:
        issue = ticket.issue
        if not (issue.is_open or issue.abandoned or issue.reference in linked or fold(issue.title) in recorded):
            yield _finding(
                body,
                decisions.start_line if decisions else 1,
                "medium",
                f"{ticket.name} is closed but missing from the map",
                f'Whoever takes the next ticket will not know what "{shorten(issue.title, 120)}" decided.',
                "Add a line for it, with its link, under Decisions so far.",
            )


def _bad_links(body: Document, setting: WayfinderContext) -> Iterator[Finding]:
    still_open = {ticket.issue.reference: ticket.name for ticket in setting.tickets if ticket.issue.is_open}
    for number, line in lines_of(body.text, body.plan, "decisions"):
        # Only its first link is the decision's ticket; later ones may well be what it unblocks.
        for reference in references(line, setting.repository)[: 0 if line[0].isspace() else 1]:
            if reference in still_open:
                title = f"A decision links to {still_open[reference]}, which is still open"
                why = "Others will build on an answer that may yet change."
                yield _finding(body, number, "medium", title, why, "Close the ticket, or remove the line.")
            elif reference in setting.missing:
                title = f"A decision links to #{reference[1]}, which does not exist"
                yield _finding(body, number, "medium", title, "Its reasons cannot be looked up.", "Correct the link.")


def _stuck(body: Document, setting: WayfinderContext) -> Iterator[Finding]:
    waiting = {ticket.issue.reference: ticket for ticket in setting.tickets if ticket.issue.is_open}
    graph = {key: [b.reference for b in ticket.blockers if b.reference in waiting] for key, ticket in waiting.items()}
    in_circles = False
    while True:
        try:
            TopologicalSorter(graph).prepare()
            break
        except CycleError as error:
            circle, in_circles = sorted(set(error.args[1])), True
            graph |= {key: [] for key in circle}
            names = ", ".join(waiting[key].name for key in circle)
            why, fix = "Each waits for another, so none can ever start.", "Remove one of these blockers."
            yield _finding(body, 1, "high", shorten(f"Tickets block each other in a circle: {names}", 140), why, fix)
    if waiting and not in_circles and all(ticket.status == "blocked" for ticket in waiting.values()):
        why = "Every open ticket waits for something, and what they wait for is outside this map."
        yield _finding(body, 1, "high", "No open ticket can start", why, "Settle the outside blocker, or remove it.")


def _finding(body: Document, line: int, severity: Severity, title: str, why: str, fix: str) -> Finding:
    found = finding("wayfinder", body, line, title, why, fix, severity=severity)
    return found if line > 1 else replace(found, quote="")


CHECKS = [Check(lambda subject, _: map_problems(subject), subjects=EVERY_SUBJECT)]
