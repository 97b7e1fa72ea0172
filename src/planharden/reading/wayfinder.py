"""Assembles a map, or a ticket, into a subject."""

import asyncio

from planharden.errors import UnreadableError
from planharden.plan.subject import Document, Subject, read_document
from planharden.plan.wayfinder import (
    Issue,
    Part,
    Ticket,
    WayfinderContext,
    holds_answer,
    lines_of,
    references,
    uncommented,
)
from planharden.reading.related_issues import MOST_TICKETS, RelatedIssues
from planharden.text.masking import masked
from planharden.text.strings import counted, shorten

RESOLUTION = "resolution"
TICKETS = "tickets"
_QUESTION_LENGTH = 400
_RESOLUTION_LENGTH = 2000
_MOST_RESOLUTIONS = 20
_MAP_PARTS: tuple[Part, ...] = ("destination", "notes", "decisions", "out of scope")
_WITHHELD = "Related issues in a private repository were left out, as this one is public."
_UNSEEN = "Some of the map's tickets were left out: they are in another repository, which this review cannot read."


async def assemble_map(related: RelatedIssues) -> Subject:
    """The list of tickets is a document, so that findings can quote it. Their state is not, as it changes often."""
    own, body = related.own, _body(related.own)
    every = await related.tickets_of(own)
    tickets = await asyncio.gather(*map(related.with_blockers, every[:MOST_TICKETS]))
    lines = lines_of(body.text, body.plan, "decisions")
    linked = list(dict.fromkeys(r for _, line in lines for r in references(line, own.repository)[:1]))
    known = {ticket.issue.reference for ticket in every}
    # An issue elsewhere may only be out of this token's sight, so it is never called missing.
    unknown = [r for r in linked if r not in known and r[0] == own.reference[0]][:MOST_TICKETS]
    found = await asyncio.gather(*map(related.issue, unknown))
    decided = [ticket for ticket in tickets if not ticket.issue.is_open and ticket.issue.reference in linked]
    answers = await asyncio.gather(*(related.answer_to(ticket.issue) for ticket in decided[-_MOST_RESOLUTIONS:]))
    resolutions = [(t.name, answer) for t, answer in zip(decided[-_MOST_RESOLUTIONS:], answers, strict=True) if answer]
    cut = sum(len(answer) > _RESOLUTION_LENGTH for _, answer in resolutions)
    notices = {
        f"Only the first {MOST_TICKETS} of {len(every)} tickets were read.": len(every) > MOST_TICKETS,
        f"Only the last {_MOST_RESOLUTIONS} of {len(decided)} resolutions were read.": len(decided) > _MOST_RESOLUTIONS,
        f"The critics read the first {_RESOLUTION_LENGTH:,} characters of {counted(cut, 'long resolution')}.": cut,
        _WITHHELD: related.withheld,
        _UNSEEN: related.unseen,
    }
    states = "\n".join(map(_state, tickets))
    context = WayfinderContext(
        repository=own.repository,
        map=own,
        tickets=tuple(tickets),
        missing=tuple(reference for reference, issue in zip(unknown, found, strict=True) if issue is None),
        evidence=(
            *([("ticket states", states)] if tickets else []),
            *((n, a[:_RESOLUTION_LENGTH]) for n, a in resolutions),
        ),
        notices=tuple(notice for notice, applies in notices.items() if applies),
    )
    listing = "".join(f"## Ticket {t.name}: {shorten(t.issue.title, 200)}\n\n{_question(t.issue)}\n\n" for t in tickets)
    documents = (body, *([read_document(TICKETS, listing.encode(errors="replace"))] if tickets else []))
    return Subject("map", body.path, documents, title=masked(own.title), wayfinder=context)


async def assemble_ticket(related: RelatedIssues, given_draft: str, quiet: bool, link_wait: float) -> Subject:
    own, body = related.own, _body(related.own)
    map_ = await related.find_map()
    if map_ is None and link_wait and not related.withheld:
        # A ticket is created first and linked to its map a moment later.
        await asyncio.sleep(link_wait)
        map_ = await related.find_map()
    siblings = [t for t in await related.tickets_of(map_) if t.issue.reference != own.reference] if map_ else []
    siblings = siblings[:MOST_TICKETS]
    draft, taken_from = await _draft(related, given_draft)
    in_body = not draft and holds_answer(body.text)
    notices = [
        f"The resolution reviewed is {taken_from or 'the answer in the body'}." if draft or in_body else "",
        "" if map_ else "No map was found, so the ticket was reviewed alone.",
        _WITHHELD if related.withheld else "",
        _UNSEEN if related.unseen else "",
    ]
    about = [
        (t.name, f"{t.issue.title} ({'open' if t.issue.is_open else 'closed'})\n{_question(t.issue)}") for t in siblings
    ]
    context = WayfinderContext(
        repository=own.repository,
        map=map_,
        tickets=tuple(siblings),
        evidence=(("map", _for_its_tickets(map_)), *about) if map_ else (),
        has_resolution=bool(draft) or in_body,
        quiet=quiet,
        notices=tuple(filter(None, notices)),
    )
    documents = (body, *([read_document(RESOLUTION, draft.encode(errors="replace"))] if draft else []))
    return Subject("ticket", body.path, documents, title=masked(own.title), wayfinder=context)


async def _draft(related: RelatedIssues, given: str) -> tuple[str, str]:
    if given:
        return given, "the draft that was given"
    found = await related.draft_among(related.snapshot.comments)
    if found is None:
        return "", ""
    comment, text = found
    return text, f"the latest comment by `{comment.author}`" if text == comment.body else "the text below `/harden`"


def _body(issue: Issue) -> Document:
    """An issue with no body says all that it has to say in its title."""
    text = issue.body if "".join(uncommented(issue.body)).strip() else f"# {issue.title}\n"
    return read_document(f"issue {issue.number}", text.encode(errors="replace"))


def _for_its_tickets(map_: Issue) -> str:
    """What is not yet specified is left out, being vague on purpose. A map with no such sections goes whole."""
    try:
        body = _body(map_)
    except UnreadableError:
        return map_.title
    parts = {part: "\n".join(line for _, line in lines_of(body.text, body.plan, part)) for part in _MAP_PARTS}
    text = "\n\n".join(f"## {part.capitalize()}\n{lines}" for part, lines in parts.items() if lines)
    return f"# {map_.title}\n\n" + (text or "\n".join(uncommented(body.text)))


def _question(issue: Issue) -> str:
    # On one line and behind a word, so that nothing in it is read as structure.
    said = " ".join(line for line in uncommented(issue.body) if not line.startswith("#"))
    return f"Asks: {shorten(said, _QUESTION_LENGTH)}" if said.strip() else ""


def _state(ticket: Ticket) -> str:
    blockers = ", ".join(f"#{blocker.number}" for blocker in ticket.blockers if blocker.is_open)
    return f"{ticket.name}: {ticket.status}" + (f" by {blockers}" if blockers else "")
