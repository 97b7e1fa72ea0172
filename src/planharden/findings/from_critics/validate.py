"""Salvages what a critic claims and checks it by code, before anyone has to read it."""

import re
from collections.abc import Callable

from planharden.findings.edits.locate import resolve_edit
from planharden.findings.finding import CONFIDENCE_FLOOR, Drop, Evidence, Finding, Vote, position
from planharden.findings.from_critics.evidence import disposes_of_a_record
from planharden.findings.from_critics.schema import Claim, Stance
from planharden.plan.anchors import Place, locate
from planharden.plan.subject import Subject
from planharden.text.strings import shorten

_REASONS = {
    "empty": "it says nothing",
    "not-found": "its anchor is not in the plan",
    "struck": "the part of the plan that it is about is struck out",
    "quote-not-found": "its quote is not in the plan",
    "evidence-not-found": "its evidence is not in the repository",
    "record-not-quoted": "it quotes no accepted decision record",
    "no-evidence": "it says that something exists already, and shows no file",
    "protected-file": "it would remove, rename, split or hide one of the team's records",
}
_LOOPING = re.compile(r"(.{4,120}?)\1{3,}")
_SENTENCE_ENDS = re.compile(r"(?<=[.!?]) ")
_LONGEST_EDIT = 8000


Prove = Callable[[Claim, Place], tuple[Evidence, ...] | str]
"""Gives what was found of a claim's evidence, or the reason to drop the claim."""


def validate(claim: Claim, critics: tuple[str, ...], subject: Subject, prove: Prove) -> Finding | Drop:
    """Makes a finding of a claim that can be placed and proved. `critics` are those of the call that made it."""
    vote = _vote(claim, critics)

    def drop(reason: str) -> Drop:
        return Drop(vote.critic, vote.title, shorten(claim.anchor, 80), vote.severity, reason, _REASONS[reason])

    if not claim.has_words:
        return drop("empty")
    place = locate(subject, claim.anchor, claim.quote)
    if not isinstance(place, Place):
        return drop(place)
    evidence = prove(claim, place)
    if isinstance(evidence, str):
        return drop(evidence)
    if disposes_of_a_record(claim, place.document.path):
        return drop("protected-file")
    return Finding(
        critics=(vote.critic,),
        **position(place.document, place.start_line, place.end_line),
        quote=shorten(place.quote, 400),
        severity=vote.severity,
        confidence=vote.confidence,
        category=claim.category,
        title=vote.title,
        explanation=vote.explanation,
        suggestion=vote.suggestion,
        evidence=evidence,
        edit=resolve_edit(place.document, claim.edit.old, claim.edit.new)
        if len(claim.edit.new) <= _LONGEST_EDIT and subject.is_editable(place.document)
        else None,
        votes=(vote,),
        cause=shorten(claim.follows_from, 300),
        objects=claim.objects_to_approach,
        opposes=shorten(claim.conflicts_with, 40),
    )


def author_of(claim: Claim | Stance, critics: tuple[str, ...]) -> str:
    named = claim.critic.strip().lower()
    return named if named in critics else critics[0]


def was_salvaged(claim: Claim, critics: tuple[str, ...]) -> bool:
    vote = _vote(claim, critics)
    as_given = (claim.critic, claim.confidence, claim.title.strip(), " ".join(claim.explanation.split()))
    return claim.rerated or as_given != (vote.critic, vote.confidence, vote.title, vote.explanation)


def _vote(claim: Claim, critics: tuple[str, ...]) -> Vote:
    return Vote(
        critic=author_of(claim, critics),
        call=critics[0],
        severity=claim.severity,
        confidence=CONFIDENCE_FLOOR[claim.severity] if claim.confidence is None else claim.confidence,
        title=tidy(claim.title or claim.explanation or claim.suggestion, 140),
        explanation=tidy(claim.explanation, 1200) or "The critic gave no explanation.",
        suggestion=tidy(claim.suggestion, 600),
    )


def tidy(text: str, length: int) -> str:
    """Cuts text that is too long, or in which a model went round in circles."""
    sentences = dict.fromkeys(_SENTENCE_ENDS.split(" ".join(text.split())))
    return shorten(_LOOPING.sub(r"\1", " ".join(sentences)[: 2 * length]), length)
