"""A map's tickets at a glance, and the premises that their siblings' resolutions have broken."""

from collections.abc import Iterable, Mapping

from planharden.findings.from_critics.schema import BrokenPremise
from planharden.findings.report import Break, Node, Report
from planharden.plan.quotes import QuoteIndex
from planharden.plan.subject import Subject
from planharden.plan.wayfinder import Ticket
from planharden.text.strings import shorten


def verified_breaks(claimed: Iterable[BrokenPremise], subject: Subject) -> tuple[Break, ...]:
    """Both sides must be quoted: the premise from an open sibling, and the resolution from this ticket."""
    siblings = {
        t.name.lstrip("#"): t for t in subject.wayfinder.tickets if t.issue.is_open and subject.wayfinder.has_resolution
    }
    found = {
        ticket.name: Break(ticket.name, shorten(claim.premise, 300), "", shorten(claim.resolution, 300))
        for claim in claimed
        if (ticket := siblings.get(claim.ticket.strip().lstrip("#"))) and _assumes(ticket, claim.premise)
        if any(document.find(claim.resolution) for document in subject.documents)
    }
    return tuple(found.values())


def chart_of(subject: Subject, reviews: Mapping[str, Report]) -> tuple[tuple[Node, ...], tuple[Break, ...]]:
    """`reviews` are the tickets' own reports, by the tickets' names."""
    tickets = {ticket.name: ticket for ticket in subject.wayfinder.tickets}
    # A break shows once its resolution has landed, and until the sibling is closed or drops the premise.
    breaks = tuple(
        Break(broken.ticket, broken.premise, name, broken.resolution)
        for name, review in reviews.items()
        if tickets[name].status == "done" and not tickets[name].issue.abandoned
        for broken in review.breaks
        if (sibling := tickets.get(broken.ticket)) and sibling.issue.is_open and _assumes(sibling, broken.premise)
    )
    nodes = tuple(
        Node(
            name,
            shorten(ticket.issue.title, 60),
            "blocked" if any(broken.ticket == name for broken in breaks) else ticket.status,
            len(reviews[name].counting) if name in reviews else 0,
            tuple(n for blocker in ticket.blockers if (n := blocker.name_in(subject.wayfinder.repository)) in tickets),
        )
        for name, ticket in tickets.items()
    )
    return nodes, breaks


def _assumes(ticket: Ticket, premise: str) -> bool:
    return bool(QuoteIndex([ticket.issue.title, *ticket.issue.body.split("\n")]).find(premise.removeprefix("Asks:")))
