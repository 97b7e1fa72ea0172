"""Code checks what a critic claims, before anyone has to read it."""

from planharden.findings.answer import Claim
from planharden.findings.edits import resolve_edit
from planharden.findings.finding import CONFIDENCE_FLOOR, Drop, Finding, Vote, position
from planharden.plan.anchors import Miss, Place, locate
from planharden.plan.subject import Subject
from planharden.text import shorten

_MISSES: dict[Miss, str] = {
    "not-found": "its anchor is not in the plan",
    "struck": "the part of the plan that it is about is struck out",
    "quote-not-found": "its quote is not in the plan",
}


def verify(claim: Claim, critics: tuple[str, ...], subject: Subject) -> Finding | Drop:
    """`critics` are those of the call that made the claim."""
    vote = _vote(claim, critics)
    place = locate(subject, claim.anchor, claim.quote)
    if not isinstance(place, Place):
        return Drop(vote.critic, vote.title, shorten(claim.anchor, 80), vote.severity, place, _MISSES[place])
    return Finding(
        critics=(vote.critic,),
        **position(place.document, place.start_line, place.end_line),
        quote=shorten(claim.quote, 400),
        severity=vote.severity,
        confidence=vote.confidence,
        category=claim.category,
        title=vote.title,
        explanation=vote.explanation,
        suggestion=vote.suggestion,
        edit=resolve_edit(place.document, claim.edit.old, claim.edit.new),
        votes=(vote,),
    )


def _vote(claim: Claim, critics: tuple[str, ...]) -> Vote:
    critic = claim.critic.strip().lower()
    return Vote(
        critic=critic if critic in critics else critics[0],
        call=critics[0],
        severity=claim.severity,
        confidence=CONFIDENCE_FLOOR[claim.severity] if claim.confidence is None else claim.confidence,
        title=shorten(claim.title or claim.explanation or claim.suggestion, 140),
        explanation=shorten(claim.explanation, 1200) or "The critic gave no explanation.",
        suggestion=shorten(claim.suggestion, 600),
    )
